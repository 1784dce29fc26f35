// LLVM does not install the headers that number flags and operand names, so these hold our reading of them
// against real instructions.
#include "isa/evaluate.h"
#include "unit/support/check.h"

#include <gtest/gtest.h>

#include <map>

namespace wavelens::testing {
namespace {

struct Assembled {
  Assembled(std::string_view cpu, std::string_view text)
      : snapshot(snapshotOf(text, on(cpu))), program(snapshot->program()) {}

  const Instruction& last() const { return program.instructions.at(program.instructions.size() - 1); }
  std::string registers(Role role) const { return nameOf(program.registers(last(), role)); }

  SnapshotRef snapshot;
  const Program& program;
};

/// The compiler asks for a case for each trait, so none can be added without a sample.
std::string_view sampleOf(Trait trait) {
  // clang-format off
  switch (trait) {
  case Trait::Salu: case Trait::Sop1: return "S_MOV_B32_vi";
  case Trait::Sop2: return "S_ADD_U32_vi";
  case Trait::Sopc: return "S_CMP_EQ_U32_vi";
  case Trait::Sopk: return "S_MOVK_I32_vi";
  case Trait::Sopp: return "S_NOP_vi";
  case Trait::Valu: case Trait::Vop1: return "V_MOV_B32_e32_vi";
  case Trait::Vop2: return "V_AND_B32_e32_vi";
  case Trait::Vopc: return "V_CMP_EQ_U32_e32_vi";
  case Trait::Vop3: return "V_ADD3_U32_vi";
  case Trait::Vop3p: return "V_PK_ADD_U16_vi";
  case Trait::Vintrp: return "V_INTERP_P1_F32_vi";
  case Trait::Sdwa: return "V_MOV_B32_sdwa_gfx9";
  case Trait::Dpp: return "V_MOV_B32_dpp_vi";
  case Trait::Transcendental: return "V_RCP_F32_e32_vi";
  case Trait::Mubuf: return "BUFFER_LOAD_DWORD_OFFEN_vi";
  case Trait::Mtbuf: return "TBUFFER_LOAD_FORMAT_X_OFFEN_vi";
  case Trait::Smem: return "S_LOAD_DWORD_IMM_vi";
  case Trait::Mimg: return "IMAGE_LOAD_V1_V1";
  case Trait::Vimage: return "IMAGE_LOAD_V1_V1_gfx12";
  case Trait::Vsample: return "IMAGE_SAMPLE_V1_V1_gfx12";
  case Trait::Export: return "EXP_vi";
  case Trait::Flat: return "FLAT_LOAD_DWORD_vi";
  case Trait::Ds: return "DS_READ_B32_vi";
  case Trait::LdsDirect: return "DS_PARAM_LOAD_gfx12";
  case Trait::Vinterp: return "V_INTERP_P10_F32_inreg_gfx11";
  case Trait::Vopd3: return "V_DUAL_ADD_F32_e32_X_ADD_F32_e32_e96_gfx1250";
  case Trait::FlatGlobal: return "GLOBAL_LOAD_DWORD_vi";
  case Trait::FpAtomic: return "FLAT_ATOMIC_FMIN_gfx10";
  case Trait::Mai: return "V_MFMA_F32_4X4X1F32_vi";
  case Trait::Dot: return "V_DOT2_F32_F16_vi";
  case Trait::FlatScratch: return "SCRATCH_LOAD_DWORD_vi";
  case Trait::TiedSourceNotRead: return "DS_READ_U16_D16_vi";
  case Trait::Gws: return "DS_GWS_INIT_vi";
  }
  // clang-format on
  return {};
}

TEST(Opcodes, HaveEachTraitAtItsBit) {
  using enum Trait;
  // What a sample is besides the traits that it stands for.
  const std::map<Trait, std::vector<Trait>> implied{{Sop2, {Salu}},
                                                    {Sopc, {Salu}},
                                                    {Sopk, {Salu}},
                                                    {Sopp, {Salu}},
                                                    {Vop2, {Valu}},
                                                    {Vopc, {Valu}},
                                                    {Vop3, {Valu}},
                                                    {Vop3p, {Valu, Vop3}},
                                                    {Vintrp, {Valu}},
                                                    {Sdwa, {Valu}},
                                                    {Dpp, {Valu}},
                                                    {Transcendental, {Valu, Vop1}},
                                                    {Vinterp, {Valu, Vop3}},
                                                    {Vopd3, {Valu}},
                                                    {FlatGlobal, {Flat}},
                                                    {FpAtomic, {Flat}},
                                                    {Mai, {Valu, Vop3}},
                                                    {Dot, {Valu, Vop3, Vop3p}},
                                                    {FlatScratch, {Flat}},
                                                    {TiedSourceNotRead, {Ds}},
                                                    {Gws, {Ds}}};
  std::vector<Trait> all;
  for (std::uint8_t bit = 0; bit < 64; ++bit)
    if (!sampleOf(static_cast<Trait>(bit)).empty())
      all.push_back(static_cast<Trait>(bit));
  for (const Trait own : all) {
    const std::optional<Opcode> opcode = opcodeNamed(sampleOf(own));
    ASSERT_TRUE(opcode) << sampleOf(own);
    for (const Trait trait : all)
      EXPECT_EQ(infoOf(*opcode).is(trait),
                sampleOf(trait) == sampleOf(own) ||
                    (implied.contains(own) && std::ranges::count(implied.at(own), trait) > 0))
          << sampleOf(own) << ", bit " << static_cast<int>(trait);
  }
}

TEST(Opcodes, AreFoundOnlyByTheirWholeNames) {
  for (const std::string_view name : {"COPY", "SI_CALL", "V_ADD_F32_e32", "V_ADD_F32_e32_gfx11"})
    EXPECT_EQ(infoOf(opcodeNamed(name).value()).name, name);
  for (const std::string_view name : {"", "V_ADD_F32_e32_gfx1", "ZZZ"})
    EXPECT_EQ(opcodeNamed(name), std::nullopt);
}

TEST(Opcodes, ComputeTheSameUnderEachSpelling) {
  const auto result = [](std::string_view mnemonic, std::uint32_t a, std::uint32_t b, bool flag = false) {
    const auto outcome = evaluate(describeSemantics(mnemonic), {a, b, 0, flag}).value();
    return std::pair(static_cast<std::uint32_t>(outcome.value), outcome.flag);
  };
  for (const std::string_view add : {"s_add_u32", "s_add_co_u32", "v_add_co_u32", "v_add_nc_u32"})
    EXPECT_EQ(result(add, ~0U, 3), std::pair(2U, true)) << add;
  EXPECT_EQ(result("s_add_i32", ~0U, 3), std::pair(2U, false));
  EXPECT_EQ(result("s_sub_co_ci_u32", 3, 3, true), std::pair(~0U, true));
  EXPECT_EQ(result("v_subrev_u32", 1, 5).first, 4U);
  EXPECT_EQ(result("v_ashrrev_i32", 1, 0x80000000).first, 0xC0000000);
  EXPECT_EQ(result("s_lshr_b32", 0x80000000, 33).first, 0x40000000U);
  EXPECT_TRUE(result("s_cmpk_lt_i32", ~0U, 0).second);
  EXPECT_FALSE(result("v_cmpx_lt_u32", ~0U, 0).second);
  EXPECT_EQ(evaluate(describeSemantics("v_add_f32"), {1, 1}), std::nullopt);
}

TEST(Opcodes, NameTheirOperandsOnEveryGeneration) {
  for (const std::string_view cpu : {"gfx600", "gfx900", "gfx1030", "gfx1201"}) {
    const Assembled store(cpu, "buffer_store_dword v1, v2, s[4:7], s9 offen offset:12");
    EXPECT_EQ(store.registers(Role::Vdata), "v1");
    EXPECT_EQ(store.registers(Role::Vaddr), "v2");
    EXPECT_EQ(store.registers(Role::Srsrc), "s[4:7]");
    EXPECT_EQ(store.registers(Role::Soffset), "s9");
    EXPECT_EQ(store.program.immediate(store.last(), Role::Offset), 12);
    const Assembled move(cpu, "s_mov_b64 exec, vcc");
    EXPECT_EQ(move.registers(Role::Sdst), "exec");
    EXPECT_EQ(move.registers(Role::Src0), "vcc");
  }
}

TEST(Opcodes, ReachHighVgprsThroughTheirBanks) {
  const Assembled add("gfx1250", "s_set_vgpr_msb 0x41\nv_add_f32 v1, v2, v3");
  EXPECT_EQ(add.registers(Role::Vdst), "v257");
  EXPECT_EQ(add.registers(Role::Src0), "v258");
  EXPECT_EQ(add.registers(Role::Src1), "v3");
}

TEST(Registers, AreReadAsTheAssemblerSpellsThem) {
  for (const std::string_view name : {"s5", "v[4:7]", "a255", "ttmp[4:5]", "v1.h", "vcc_hi", "m0", "off"})
    EXPECT_EQ(nameOf(registersSpelt(name).value()), name);
  EXPECT_EQ(nameOf(registersSpelt("acc010").value()), "a10");
  EXPECT_TRUE(registersSpelt("s[7:4]").value().empty());
  for (const std::string_view word : {"v", "s1x", "vcc_mid", "s_mov_b32"})
    EXPECT_EQ(registersSpelt(word), std::nullopt) << word;
}

TEST(Registers, AreReadFromLlvmsNames) {
  EXPECT_EQ(nameOf(*registersNamed("$sgpr4_sgpr5")), "s[4:5]");
  EXPECT_EQ(nameOf(*registersNamed("VGPR7_HI16")), "v7.h");
  EXPECT_EQ(nameOf(*registersNamed("FLAT_SCR_LO_vi")), "flat_scratch_lo");
  EXPECT_EQ(registersNamed("$sgpr999"), std::nullopt);
}

} // namespace
} // namespace wavelens::testing

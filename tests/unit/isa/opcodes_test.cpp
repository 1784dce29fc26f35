// LLVM does not install the headers that number flags and operand names, so these hold our reading of them
// against real instructions.
#include "unit/support/check.h"

#include <gtest/gtest.h>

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

TEST(Opcodes, HaveTheirTraits) {
  const std::vector<std::tuple<std::string_view, std::string_view, Trait>> samples{
      {"gfx900", "s_mov_b32 s0, 0", Trait::Sop1},
      {"gfx900", "s_load_dword s0, s[0:1], 0", Trait::Smem},
      {"gfx900", "v_rcp_f32 v0, v0", Trait::Transcendental},
      {"gfx900", "v_mov_b32_dpp v0, v0 row_shl:1", Trait::Dpp},
      {"gfx900", "buffer_load_dword v0, off, s[0:3], 0", Trait::Mubuf},
      {"gfx900", "scratch_load_dword v0, off, s0", Trait::FlatScratch},
      {"gfx900", "global_load_dword v0, v[0:1], off", Trait::FlatGlobal},
      {"gfx900", "ds_read_b32 v0, v0", Trait::Ds},
      {"gfx942", "v_mfma_f32_16x16x4_f32 v[0:3], v0, v0, 0", Trait::Mai},
      {"gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[8:15], v[0:7]", Trait::Wmma},
      {"gfx1100", "exp mrt0 v0, v0, v0, v0", Trait::Export}};
  for (const auto& [cpu, text, trait] : samples)
    EXPECT_TRUE(Assembled(cpu, text).last().info().is(trait)) << text;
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

TEST(Registers, AreReadFromLlvmsNames) {
  EXPECT_EQ(nameOf(*registersNamed("$sgpr4_sgpr5")), "s[4:5]");
  EXPECT_EQ(nameOf(*registersNamed("VGPR7_HI16")), "v7.h");
  EXPECT_EQ(nameOf(*registersNamed("FLAT_SCR_LO_vi")), "flat_scratch_lo");
  EXPECT_EQ(registersNamed("$sgpr999"), std::nullopt);
}

} // namespace
} // namespace wavelens::testing

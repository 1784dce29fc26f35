// The reference is complete, and agrees with LLVM where LLVM has a say.
#include "cli/process.h"
#include "reference/descriptions.h"
#include "reference/forms.h"
#include "reference/mnemonics.h"
#include "reference/packed.h"
#include "reference/settings.h"
#include "text/strings.h"
#include "unit/support/check.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const Gpu& gpuNamed(const std::string& name) { return Gpu::of({"amdgcn-amd-amdhsa", name}); }

TEST(Mnemonics, EveryOneHasADescriptionAndAForm) {
  ASSERT_GT(table::Mnemonics.size(), 2000);
  for (const table::Mnemonic& mnemonic : table::Mnemonics) {
    EXPECT_NE(reference::describeMnemonic(mnemonic.name), "") << mnemonic.name;
    EXPECT_FALSE(reference::formsOf(mnemonic.name, nullptr).empty()) << mnemonic.name;
  }
}

TEST(Mnemonics, AreDescribedFromTheirParts) {
  EXPECT_EQ(reference::describeMnemonic("v_cvt_f32_u32"),
            "Converts from 32-bit unsigned integer to 32-bit float.");
  EXPECT_EQ(reference::describeMnemonic("ds_max_rtn_i64"),
            "Atomically keeps the larger of the data and a 64-bit signed integer in LDS. It returns the old "
            "value.");
  EXPECT_THAT(reference::describeMnemonic("v_cmpx_lt_f16_e64"), HasSubstr("EXEC"));
  EXPECT_THAT(reference::describeMnemonic("image_sample_c_lz"),
              HasSubstr("with a depth comparison and level of detail 0"));
}

TEST(Mnemonics, KnowTheirGpus) {
  EXPECT_EQ(gpusWithMnemonic("v_mov_b32").size(), Gpu::names().size());
  EXPECT_EQ(summariseGpus(gpusWithMnemonic("v_accvgpr_read")), "gfx908, gfx90a, gfx942 and gfx950");
  EXPECT_EQ(summariseGpus(gpusWithMnemonic("V_MOV_B32_sdwa")), "GFX8 to GFX10");
  EXPECT_THAT(gpusWithMnemonic("s_load_dword"), Contains("gfx1100"));
  EXPECT_THAT(gpusWithMnemonic("v_mov_b33"), IsEmpty());
}

TEST(Mnemonics, NearOnesComeBestFirst) {
  EXPECT_EQ(similarMnemonics("v_mov_b33_e64", gpuNamed("gfx900")).at(0), "v_mov_b32_e64");
  EXPECT_EQ(similarMnemonics("s_watcnt", gpuNamed("gfx900")).at(0), "s_waitcnt");
  EXPECT_EQ(similarMnemonics("s_mvo_b32", gpuNamed("gfx900")).at(0), "s_mov_b32");
  EXPECT_THAT(similarMnemonics("nop", gpuNamed("gfx900")), IsEmpty());
}

TEST(Forms, NameTheOperandsInTheOrderOfTheText) {
  const auto namesOf = [](std::string_view mnemonic, const std::string& gpu) {
    std::vector<std::string> names;
    const std::vector<reference::InstructionForm> forms = reference::formsOf(mnemonic, &gpuNamed(gpu));
    for (const reference::OperandForm& operand : forms.at(0).operands)
      names.push_back(operand.name);
    return join(names, " ");
  };
  EXPECT_EQ(namesOf("global_store_dword", "gfx900"), "vaddr vdata saddr");
  EXPECT_EQ(namesOf("buffer_load_b32", "gfx1200"), "vdata vaddr srsrc soffset");
  EXPECT_EQ(namesOf("image_sample", "gfx900"), "vdata vaddr srsrc ssamp");
  EXPECT_EQ(namesOf("v_cndmask_b32", "gfx1100"), "vdst src0 src1 vcc_lo");
  EXPECT_EQ(namesOf("s_mov_b32", "gfx600"), "sdst src0");
  EXPECT_EQ(namesOf("exp", "gfx1030"), "tgt src0 src1 src2 src3");
}

/// Given only what we call required, llvm-mc prints every directive of the GPU with its default.
TEST(DescriptorDirectives, AreThoseOfTheAssemblerWithItsDefaults) {
  for (const char* name : {"gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100",
                           "gfx1200", "gfx1250"}) {
    SCOPED_TRACE(name);
    const std::vector<reference::SettingFacts> all = reference::descriptorDirectives(gpuNamed(name));
    const auto assemble = [&](std::string_view extra) {
      std::string text = concat(".amdhsa_kernel k\n", extra);
      for (const reference::SettingFacts& facts : all)
        if (facts.onlyOn.empty() && facts.byDefault.empty())
          text += concat(facts.name, " 4\n");
      return runProgram({llvmTool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", concat("-mcpu=", name)}, ".",
                        text + ".end_amdhsa_kernel\n");
    };
    const Outcome plain = assemble("");
    ASSERT_EQ(plain.errors, "");
    for (std::string_view line : reference::wordsOf(plain.output, '\n'))
      if (line = trimmed(line);
          line.starts_with(".amdhsa_") && !startsWithAny(line, {".amdhsa_kernel", ".amdhsa_code"})) {
        const auto facts = reference::descriptorDirective(line.substr(0, line.find(' ')), gpuNamed(name));
        ASSERT_TRUE(facts) << line;
        if (parseInteger(facts->byDefault) && facts->onlyOn.empty())
          EXPECT_EQ(line, concat(facts->name, ' ', facts->byDefault));
      }
    std::string stated;
    for (const reference::SettingFacts& facts : all)
      if (!facts.onlyOn.empty())
        EXPECT_NE(assemble(concat(facts.name, " 0\n")).status, 0) << facts.name;
      else if (parseInteger(facts.byDefault))
        stated += concat(facts.name, ' ', facts.byDefault, '\n');
    EXPECT_EQ(assemble(stated).errors, "");
  }
}

void requireKnownKeys(const Setting& map, std::string_view parent, reference::MetadataKind kind,
                      const Gpu& gpu, unsigned& count) {
  for (const Setting& child : map.children) {
    const bool isKey = child.key.starts_with('.') || child.key.starts_with("amd");
    count += isKey;
    if (isKey)
      EXPECT_THAT(reference::metadataKeysUnder(kind, parent, gpu),
                  Contains(::testing::Field(&reference::SettingFacts::name, child.key)))
          << child.key << " under " << parent;
    requireKnownKeys(child, isKey ? child.key : parent, kind, gpu, count);
  }
}

TEST(MetadataKeys, CoverWhatTheCompilerWrites) {
  const std::string pal =
      "define amdgpu_ps void @p() {\n ret void\n}\ndefine amdgpu_cs void @c() {\n ret void\n}\ndefine "
      "amdgpu_gfx void @f() {\n ret void\n}\n"
      "!amdgpu.pal.metadata.msgpack = !{!0}\n!0 = !{!\"\\81\\AEamdpal.version\\92\\03\\00\"}";
  const std::string hsa =
      "define amdgpu_kernel void @k(ptr addrspace(1) noalias %a, ptr addrspace(3) %b) {\n ret void\n}";
  for (const auto& [text, triple, kind] : {std::tuple(pal, "amdgcn--amdpal", reference::MetadataKind::Pal),
                                           {hsa, "amdgcn-amd-amdhsa", reference::MetadataKind::Hsa}})
    for (const char* gpu : {"gfx90a", "gfx1200"}) {
      const std::string assembly =
          runProgram({llvmTool("llc"), concat("-mtriple=", triple), concat("-mcpu=", gpu)}, ".", text).output;
      const SnapshotRef snapshot = snapshotOf(assembly);
      unsigned count = 0;
      for (const Declaration& declaration : snapshot->program().declarations)
        if (declaration.kind == Declaration::Kind::HsaMetadata ||
            declaration.kind == Declaration::Kind::PalMetadata)
          requireKnownKeys(declaration.root, "", kind, gpuNamed(gpu), count);
      EXPECT_GT(count, 20) << triple;
    }
}

TEST(Packed, AnyValueDecodesOnAnyGpu) {
  for (const std::string& name : Gpu::names())
    for (const std::uint32_t value : {0U, 0x5A5A5A5AU, ~0U}) {
      for (const std::string_view mnemonic :
           {"s_waitcnt", "s_delay_alu", "s_getreg_b32", "s_sendmsg", "s_wait_alu", "s_wait_loadcnt_dscnt"})
        EXPECT_TRUE(reference::decodeOperand(mnemonic, value, gpuNamed(name)));
      EXPECT_EQ(reference::decodeRegister(0xB848, value, gpuNamed(name))->name, "COMPUTE_PGM_RSRC1");
      EXPECT_EQ(reference::decodeLastWordOfBuffer(value, gpuNamed(name)).fields.back().value, value >> 30);
    }
}

TEST(Reference, SaysWhatHoldsOnThisGpu) {
  const Gpu& gfx11 = gpuNamed("gfx1100");
  const Gpu& gfx12 = gpuNamed("gfx1201");
  EXPECT_THAT(reference::describeMnemonic("s_waitcnt", &gfx11), HasSubstr("each counter's limit"));
  EXPECT_THAT(reference::describeMnemonic("S_WAITCNT", &gfx12), HasSubstr("ignores its operand"));
  EXPECT_THAT(reference::decodeOperand("s_waitcnt", 0x3F70, gfx12)->fields.at(0).meaning,
              HasSubstr("ignored"));
  const auto meaningOf = [](std::string_view name, const Gpu& gpu) {
    return std::string(reference::descriptorDirective(name, gpu)->meaning);
  };
  EXPECT_THAT(meaningOf(".amdhsa_system_sgpr_workgroup_id_x", gfx11), HasSubstr("after the user SGPRs"));
  EXPECT_THAT(meaningOf(".amdhsa_system_sgpr_workgroup_id_x", gfx12), HasSubstr("ttmp9"));
  EXPECT_THAT(meaningOf(".amdhsa_system_sgpr_workgroup_id_z", gfx12), HasSubstr("ttmp7"));
  EXPECT_THAT(meaningOf(".amdhsa_named_barrier_count", gpuNamed("gfx1250")), HasSubstr("in fours"));
  EXPECT_THAT(reference::describeMnemonic("v_cvt_pk_u8_f32"), HasSubstr("the byte of the third source"));
}

TEST(Reference, TakesTheFormatOfAScratchDescriptorForItsStride) {
  const auto bits18To15 = [](std::uint32_t word, const std::string& gpu) {
    const reference::Decoded decoded = reference::decodeLastWordOfBuffer(word, gpuNamed(gpu));
    return *std::ranges::find(decoded.fields, "18:15", &reference::Field::bits);
  };
  EXPECT_THAT(bits18To15(0xE08000, "gfx900").meaning, HasSubstr("stride, adding 16384 bytes"));
  EXPECT_EQ(bits18To15(0x608000, "gfx900").name, "DATA_FORMAT");
  EXPECT_EQ(bits18To15(0xE08000, "gfx700").name, "DATA_FORMAT");
}

} // namespace
} // namespace wavelens::testing

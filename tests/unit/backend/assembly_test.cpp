#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "analysis/values.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

FileSystem withBuffer(std::string path, std::string text) {
  FileSystem files;
  files.open(std::make_shared<SourceFile>(std::move(path), std::move(text)));
  return files;
}

std::vector<std::string> spellings(const Snapshot& snapshot) {
  std::vector<std::string> texts;
  for (const Instruction& instruction : snapshot.program().instructions)
    texts.emplace_back(snapshot.program().textAt(instruction.site));
  return texts;
}

std::string messageOf(std::string_view text, const Options& options = on("gfx900")) {
  return diagnosticOf(*check(text, options), "llvm").message;
}

TEST(Assembly, KeepsEachInstructionsText) {
  const SnapshotRef snapshot = check(R"(
.macro inner r
  v_mov_b32 v\r, 0 ; comment
.endm
.macro outer
  inner 1
  .irp n, 2, 3
    s_mov_b32 s\n, \n
  .endr
.endm
f: s_nop /* a */ 0 // b
  outer
  .rept 2
    .if 1
      s_nop 1
    .endif
  .endr
)",
                                     on("gfx900"));
  EXPECT_THAT(spellings(*snapshot), ElementsAre("s_nop /* a */ 0", "v_mov_b32 v\\r, 0", "s_mov_b32 s\\n, \\n",
                                                "s_mov_b32 s\\n, \\n", "s_nop 1", "s_nop 1"));
  const Program& program = snapshot->program();
  EXPECT_EQ(snapshot->file->slice(program.anchor(program.instructions[1].site)), "outer");
  EXPECT_EQ(snapshot->file->slice(program.anchor(program.instructions[5].site)), "s_nop 1");
}

TEST(Assembly, PlacesErrorsOnTheOutermostLineOrInARepetitionOnce) {
  const SnapshotRef snapshot =
      check(R"(
.include "macros.inc"
  clear 300 ; expect: llvm
.rept 3
  s_nop 0
  v_bogus ; expect: llvm
.endr
)",
            on("gfx900"), "test.s",
            withBuffer("/tests/macros.inc", ".macro clear r\r\n  v_mov_b32 v[\\r], 0\r\n.endm\r\n"));
  ASSERT_EQ(snapshot->diagnostics.size(), 2U);
  const Location inner = snapshot->diagnostics[0].related.at(0).location;
  EXPECT_EQ(snapshot->program().files[inner.file]->lineOf(inner.range.begin), 1U);
  EXPECT_THAT(snapshot->dependencies, ::testing::Contains("/tests/macros.inc"));
}

TEST(Assembly, KnowsASymbolsValueAtEachLine) {
  const SnapshotRef snapshot = check(".set a, 1\ns_nop a\n.set a, a + 2\ns_nop a\n", on("gfx900"));
  const Program& program = snapshot->program();
  EXPECT_EQ(program.assignmentAt(*program.findSymbol("a"), 12)->value, 1);
  EXPECT_EQ(program.assignmentAt(*program.findSymbol("a"), 36)->value, 3);
}

TEST(Assembly, DecodesWordsAndStaysQuietAfterOnesThatItCannot) {
  check(kernel("gfx900", ".long 0x7E020302 ; expect: undefined-read (information)\n.long 0xBF810000"));
  check(kernel("gfx900", ".long 0xFFFFFFFF\nv_mov_b32 v1, v2\ns_endpgm"));
}

TEST(Assembly, ReadsListings) {
  const SnapshotRef snapshot = check(R"(; expect: target-unknown (information)
a.co:	file format elf64-amdgpu

Disassembly of section .text:

0000000000001600 <first>:
	s_branch 1                 // 000000001600: BFA00001 <first+0x8>
	v_mov_b32_e32 v9, 0        // 000000001604: 7E120280
	s_endpgm                   // 000000001608: BFB00000
		...

0000000000001700 <second>:
	s_endpgm                   // 000000001700: BFB00000
)");
  EXPECT_EQ(snapshot->analysis.gpu->generation, Generation::Gfx11);
  EXPECT_EQ(graphOf(functionNamed(*snapshot, "first")).blocks.size(), 2U);
  EXPECT_EQ(functionNamed(*snapshot, "second").kind, FunctionKind::Kernel);
}

TEST(Assembly, NamesTheRealCause) {
  EXPECT_THAT(messageOf("v_mov_b64 v[0:1], 0 ; expect: llvm"), HasSubstr("exists on gfx942"));
  EXPECT_THAT(messageOf("global_load_dword v0, v[2:3], s[0:1] ; expect: llvm"), HasSubstr("is one VGPR"));
  EXPECT_THAT(messageOf(".hsa_code_object_version 2,1 ; expect: llvm\n.hsa_code_object_isa"),
              HasSubstr("code object v2"));
  EXPECT_THAT(messageOf("k:\n.amd_kernel_code_t ; expect: llvm\nis_ptr64 = 1\n.end_amd_kernel_code_t"),
              HasSubstr("code object v2"));
  EXPECT_THAT(messageOf("v_mov_b32 v[acc], 0 ; expect: llvm"), HasSubstr("'acc' is not defined"));
  EXPECT_THAT(messageOf(".include \"nowhere.inc\" ; expect: llvm"), HasSubstr("-I"));
}

TEST(Assembly, PlacesWhatTheObjectWriterAbortsOn) {
  EXPECT_THAT(messageOf("f: s_endpgm\n.size f, .Lend-f ; expect: llvm"), HasSubstr("'.Lend' is not defined"));
  EXPECT_THAT(messageOf("f: s_endpgm\n.set f.num_vgpr, max(1, g.num_vgpr) ; expect: llvm"),
              HasSubstr("f.num_vgpr"));
}

TEST(Assembly, MendsAMisspeltMnemonicInItsCase) {
  EXPECT_EQ(fixed(*snapshotOf("V_MOV_B33 v0, 0", on("gfx900")), "llvm"), "V_MOV_B32 v0, 0");
}

TEST(Assembly, GivesOneErrorForABrokenDescriptorAndKeepsTheFigures) {
  check(
      kernel("gfx942",
             "scratch_store_dword off, v0, off offset:8 ; figure: k frameSize=12\nv_mov_b32 v0, s1\ns_endpgm",
             ".amdhsa_user_sgpr_kernarg_ptr 1 ; expect: llvm\n.amdhsa_enable_private_segment 1"));
}

TEST(Assembly, BlamesTheLineOfBrokenMetadata) {
  const auto metadata = [](std::string_view kernel) {
    return concat(".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n", kernel,
                  "...\n.end_amdgpu_metadata\n");
  };
  EXPECT_THAT(messageOf(metadata("  - .name: k ; expect: llvm\n    .symbol: k.kd\n")),
              HasSubstr(".vgpr_count and .wavefront_size are missing"));
  EXPECT_THAT(messageOf(metadata("  - .name: k\n    .args:\n      - { .size: 4, .offset: 0, .value_kind: "
                                 "by_vale } ; expect: llvm\n")),
              HasSubstr("'by_vale' is not a valid value of .value_kind"));
  EXPECT_THAT(messageOf(metadata("  - .name: k\n    .symbol: a: b ; expect: llvm\n")),
              HasSubstr("invalid HSA metadata"));
}

class Limited : public ::testing::Test {
protected:
  /// The function after the runaway line keeps its figures.
  void expectRefusal(std::string_view runaway, std::string_view words, const FileSystem& files = {}) {
    const auto file = std::make_shared<SourceFile>(
        "/tests/a.s", concat(runaway, function("f", "scratch_store_b32 off, v0, s32\ns_setpc_b64 s[30:31]")));
    const SnapshotRef snapshot =
        engine().analyse({.file = file, .chosen = on("gfx1100"), .limits = limits, .files = files});
    EXPECT_THAT(diagnosticOf(*snapshot, "limit").message, HasSubstr(words));
    EXPECT_EQ(snapshot->diagnostics.size(), 1U);
    EXPECT_EQ(stackOf(functionNamed(*snapshot, "f")).frameSize, 4U);
  }

  Limits limits{.instructions = 1000};
};

TEST_F(Limited, Repetitions) {
  expectRefusal(".rept 100\n.rept 100\ns_nop 0\n.endr\n.endr", "1000 instructions");
  expectRefusal(".rept 1 << 40\n.endr", "1000 instructions");
  expectRefusal(".rept 100\n.rept 100\n.long 0\n.endr\n.endr", "1000 instructions");
}

TEST_F(Limited, MacroThatCallsItself) { expectRefusal(".macro m\nm\nm\n.endm\nm", "call itself"); }

TEST_F(Limited, Includes) {
  expectRefusal(".include \"self.inc\"", "64 deep", withBuffer("/tests/self.inc", ".include \"self.inc\"\n"));
  expectRefusal(".include \"/dev/null\"", "not a regular file");
}

TEST_F(Limited, Bytes) {
  expectRefusal(".fill 1 << 40, 8, 1", "1024 MiB");
  expectRefusal(".org 1 << 40", "1024 MiB");
}

TEST_F(Limited, Nesting) { expectRefusal(".set x, " + std::string(500'000, '('), "nested too deeply"); }

TEST_F(Limited, Time) {
  limits.assemblySeconds = 1;
  expectRefusal(".rept 999\n.rept 999\n.rept 999\n.if 0\n.endif\n.endr\n.endr\n.endr", "1 second");
}

TEST_F(Limited, Diagnostics) {
  limits.diagnostics = 3;
  const auto file = std::make_shared<SourceFile>("/tests/a.s", "s_a\ns_b\ns_c\ns_d\ns_e\ns_f\n");
  EXPECT_THAT(findings(*engine().analyse({.file = file, .chosen = on("gfx900"), .limits = limits})),
              ElementsAre("1 llvm", "2 llvm", "3 llvm", "4 limit"));
}

TEST(Assembly, TakesZerosBetweenListedFunctionsForPadding) {
  const SnapshotRef snapshot = check(R"(
00000000000000f4 <first>:
	s_endpgm                            // 0000000000F4: BF810000
	v_cndmask_b32_e32 v0, s0, v0, vcc   // 0000000000F8: 00000000
	v_cndmask_b32_e32 v0, s0, v0, vcc   // 0000000000FC: 00000000

0000000000000100 <second>:
	v_mov_b32_e32 v9, 0                 // 000000000100: 7E120280
	v_cndmask_b32_e32 v0, s0, v0, vcc   // 000000000104: 00000000 expect: llvm
	s_endpgm                            // 000000000108: BF810000
)",
                                     on("gfx942"));
  EXPECT_EQ(functionNamed(*snapshot, "first").end, 1U);
  EXPECT_EQ(countsOf(functionNamed(*snapshot, "second")).vgprs, 10U);
}

TEST(Assembly, LetsAChosenTargetOverruleTheStatedOne) {
  for (const std::string id :
       {"amdgcn-amd-amdhsa--gfx1100", "amdgcn-amd-amdhsa--gfx90a:xnack-", "amdgcn-amd-amdhsa--gfx940"}) {
    const std::string text = concat(".amdgcn_target \"", id, "\"\ns_endpgm\n");
    EXPECT_EQ(check(text, {.cpu = "gfx1101"})->analysis.target.cpu, "gfx1101");
    EXPECT_EQ(check("; wavelens: --mcpu=gfx1101\n" + text)->analysis.target.cpu, "gfx1101");
  }
  // These are no choices, and the assembler will reject the files.
  check("; RUN: llvm-mc -mcpu=gfx1101\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\" ; expect: llvm\n");
  check(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx906\" ; "
        "expect: llvm\n");
}

TEST(Assembly, TakesATripleWithoutAVendorAsLlcWritesIt) {
  check(
      ".amdgcn_target \"amdgcn--amdpal--gfx1201\"\ns_endpgm\n.amd_amdgpu_isa \"amdgcn--amdpal--gfx1201\"\n");
}

} // namespace
} // namespace wavelens::testing

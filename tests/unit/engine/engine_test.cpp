#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

SourceRef fileOf(std::string path, std::string text) {
  return std::make_shared<SourceFile>(std::move(path), std::move(text));
}

std::string guessOf(std::string_view text, std::string_view name = "test.s") {
  const SnapshotRef snapshot = check(concat("; expect: target-unknown (information)\n", text), {}, name);
  return snapshot->analysis.target.cpu + snapshot->analysis.target.features;
}

TEST(Guess, TakesAGpuOnWhichTheFileAssembles) {
  EXPECT_EQ(guessOf("v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]"), "gfx1100");
  EXPECT_EQ(guessOf("s_wait_loadcnt 0"), "gfx1201");
  EXPECT_EQ(guessOf("v_add_co_ci_u32 v0, vcc, v1, v2, vcc"), "gfx1100+wavefrontsize64");
  EXPECT_EQ(guessOf("s_wait_loadcnt 0\ns_wait_kmcnt 0\nv_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0 ; expect: llvm"),
            "gfx1201");
}

TEST(Guess, TrustsThePathOnlyIfTheFileAssembles) {
  EXPECT_EQ(guessOf("s_endpgm", "gfx803/a.s"), "gfx803");
  EXPECT_EQ(guessOf("s_endpgm", "a_gfx941.s"), "gfx942");
  EXPECT_EQ(guessOf("s_wait_loadcnt 0", "gfx803/a.s"), "gfx1201");
}

TEST(Guess, MakesWhatDependsOnItInformation) {
  const SnapshotRef snapshot =
      snapshotOf("k: ds_write_b32 v0, v7\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr "
                 "8\n.amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel\n");
  EXPECT_EQ(diagnosticOf(*snapshot, "undefined-read").severity, Severity::Information);
}

TEST(Guess, YieldsToATargetInAnIncludedFile) {
  FileSystem files;
  files.open(fileOf("/tests/head.inc",
                    ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"\n.macro done\ns_endpgm\n.endm\n"));
  const SnapshotRef snapshot = check(".include \"head.inc\"\ndone\n", {}, "test.s", files);
  EXPECT_EQ(snapshot->analysis.target.cpu, "gfx90a");
  EXPECT_FALSE(snapshot->analysis.target.guessed);
}

TEST(Engine, LeavesOtherArchitecturesAlone) {
  EXPECT_FALSE(
      check("main: # expect: target-unknown (information)\n  leal (%rdi,%rdi), %eax\n  retq\n")->isAmdgpu);
  EXPECT_FALSE(
      check("define void @f() { ; expect: target-unknown (information)\n  %a = alloca i32\n  ret void\n}\n",
            {}, "test.ll")
          ->isAmdgpu);
  const Request withDefault{.file = fileOf("/tests/a.s", "add x0, x0, #1\n"), .fallback = on("gfx900")};
  EXPECT_FALSE(engine().analyse(withDefault)->isAmdgpu);
}

TEST(Engine, RefusesAFileOverTheLimit) {
  const Request request{.file = fileOf("/tests/a.s", std::string(2 << 20, '\n')), .limits = {.fileMiB = 1}};
  EXPECT_THAT(findings(*engine().analyse(request)), ElementsAre("1 limit"));
}

TEST(Engine, KeepsEachFaultOfAnIncludedFile) {
  FileSystem files;
  files.open(fileOf("/tests/body.inc", "ds_write_b32 v0, v1\nds_write_b32 v0, v2\n"));
  check(kernel("gfx942", ".include \"body.inc\" ; expect: undefined-read, undefined-read\ns_endpgm"), {},
        "test.s", files);
}

TEST(Fragment, IsAnalysedInsideItsIncluder) {
  const SourceRef fragment = fileOf("/tests/body.inc", "v_mov_b32 v[sum], 0\nds_write_b32 v0, v[sum+1]\n");
  const SourceRef includer =
      fileOf("/tests/main.s",
             ".set sum, 4\n" + kernel("gfx942", ".include \"body.inc\"\nds_write_b32 v0, v9\ns_endpgm"));
  const SnapshotRef snapshot = engine().analyse({.file = fragment, .includer = includer});
  EXPECT_THAT(findings(*snapshot), ElementsAre("2 undefined-read"));
  EXPECT_EQ(snapshot->program().instructionsAt(0).size(), 1U);
}

TEST(Fragment, SaysWhatItLacksWithoutOne) {
  const SnapshotRef snapshot = check(
      "v_mov_b32 v[sum], 0 ; expect: llvm\nclear_all sum\nv_mov_b32 v[sum+1], 0\n", on("gfx900"), "body.inc");
  EXPECT_THAT(diagnosticOf(*snapshot, "llvm").message, HasSubstr("its includer"));
}

TEST(Engine, LetsAnIncludedTargetOverruleADefaultGpu) {
  FileSystem files;
  files.open(fileOf("/tests/head.inc", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n"));
  const SnapshotRef snapshot =
      engine().analyse({.file = fileOf("/tests/a.s", ".include \"head.inc\"\ns_endpgm\n"),
                        .fallback = on("gfx900"),
                        .files = files});
  EXPECT_EQ(snapshot->analysis.target.cpu, "gfx1100");
  EXPECT_TRUE(snapshot->diagnostics.empty());
}

} // namespace
} // namespace wavelens::testing

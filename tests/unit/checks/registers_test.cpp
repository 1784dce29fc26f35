// The checks on what registers hold, beyond the examples of docs/diagnostics.md.
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

const std::string Fold = "s_add_u32 s0, s0, s5\ns_addc_u32 s1, s1, 0\n";
const std::string Store = "buffer_store_dword v0, off, s[0:3], 0\n";
const std::string Leaf = function("leaf", "buffer_store_dword v0, off, s[0:3], s32\ns_setpc_b64 s[30:31]");
constexpr std::string_view Sizes = "        .scratch_memory_size: 16\n        .backend_stack_size: 4\n";

SnapshotRef checkKernel(const std::string& code, const std::string& functions = "") {
  return check(kernel("gfx900", code + "s_endpgm", bufferScratch(64)) + functions);
}

std::string mended(const Snapshot& snapshot, std::string_view code, std::size_t which = 0) {
  std::string after = fixed(snapshot, code, which);
  EXPECT_THAT(findings(*snapshotOf(after)), ::testing::IsEmpty()) << after;
  return after;
}

TEST(GitPointer, HasTwoFixes) {
  const SnapshotRef snapshot = check(shader("gfx1010", "gs", R"(
    s_getpc_b64 s[8:9] ; expect: git-pointer-clobbered
    s_mov_b32 s8, s8
    s_load_dwordx4 s[8:11], s[8:9], 0
    s_waitcnt lgkmcnt(0)
    buffer_store_dword v0, off, s[8:11], s5 ; figure: main frameSize=4 srsrc=8 gitPointer=8 waveOffset=5
    s_endpgm)",
                                            Sizes));
  EXPECT_THAT(mended(*snapshot, "git-pointer-clobbered"),
              HasSubstr("s_mov_b32 s0, s8\n    s_getpc_b64 s[8:9]"));
  EXPECT_THAT(mended(*snapshot, "git-pointer-clobbered", 1),
              HasSubstr("s_mov_b32 s0, s8\n    s_load_dwordx4 s[0:3], s[0:1], 0"));
}

TEST(GitPointer, MayGoOnceItIsCopiedOrIfNothingNeedsIt) {
  const std::string rest =
      "s_load_dwordx4 s[4:7], s[0:1], 16\ns_waitcnt lgkmcnt(0)\nbuffer_store_dword v0, off, s[4:7], ";
  check(shader("gfx900", "cs",
               "s_mov_b32 s9, s0\ns_getpc_b64 s[0:1]\ns_mov_b32 s0, s9\n" + rest +
                   "s3\ns_endpgm ; figure: main srsrc=4 waveOffset=3",
               Sizes));
  check(shader("gfx900", "cs",
               "s_getpc_b64 s[0:1]\ns_mov_b32 s0, s2\n" + rest + "0\ns_endpgm ; figure: main srsrc=null",
               Sizes));
}

TEST(WaveOffset, IsFollowedThroughCopiesAndPaths) {
  checkKernel("s_mov_b32 s9, s5\ns_mov_b32 s5, 0\ns_add_u32 s0, s0, s9\n" + Store);
  checkKernel("s_mov_b32 s9, s5\ns_mov_b32 s9, 0 ; expect: wave-offset-clobbered\ns_add_u32 s0, s0, s9\n" +
              Store);
  checkKernel(
      "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 .L\ns_mul_i32 s5, s4, s4 ; expect: wave-offset-clobbered\n.L:\n" +
      Fold + Store);
  checkKernel("s_add_u32 s5, s5, s4\nbuffer_store_dword v0, off, s[0:3], s5\n");
  checkKernel("s_add_u32 s0, s0, s4\nbuffer_store_dword v0, off, s[0:3], 0 ; expect: wave-offset-missing\n" +
              Store);
}

TEST(WaveOffset, IsTheRegisterThatAShaderAdds) {
  check(shader("gfx1030", "cs", R"(
    s_getpc_b64 s[4:5] ; expect: wave-offset-clobbered
    s_mov_b32 s4, s0
    s_load_dwordx4 s[4:7], s[4:5], 16
    s_waitcnt lgkmcnt(0)
    s_add_u32 s4, s4, s5
    buffer_store_dword v0, off, s[4:7], 0
    s_endpgm)",
               Sizes));
}

TEST(GitPointer, IsNeededByALoadWhoseResultTakesTheWaveOffset) {
  check(shader("gfx1010", "gs", R"(
    s_lshl_b32 s8, s2, 2 ; expect: git-pointer-clobbered
    s_getpc_b64 s[0:1]
    s_mov_b32 s0, s8
    s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    buffer_store_dword v0, off, s[0:3], s5
    s_endpgm)",
               Sizes));
}

TEST(FlatScratch, MustBeSetUpOnEveryPath) {
  check(kernel("gfx900", R"(
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .L
    s_add_u32 flat_scratch_lo, s0, s3
    s_addc_u32 flat_scratch_hi, s1, 0
  .L: scratch_store_dword off, v0, s2 ; expect: flat-scratch-unset
    s_endpgm)",
               ".amdhsa_user_sgpr_flat_scratch_init 1\n.amdhsa_system_sgpr_private_segment_wavefront_offset "
               "1\n.amdhsa_private_segment_fixed_size 4"));
}

TEST(StackPointer, MustBeSetOnEveryPath) {
  checkKernel(Fold + "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 .L\ns_mov_b32 s32, 0\n.L: s_call_b64 s[30:31], leaf "
                     "; expect: stack-pointer-unset\n",
              Leaf);
}

TEST(WaveOffset, MayComeBackFromWhereWeCannotFollow) {
  checkKernel(
      "v_mov_b32 v1, s5\nv_not_b32 v1, v1\ns_mov_b32 s5, 0\nv_not_b32 v1, v1\nv_readfirstlane_b32 s5, v1\n" +
      Fold + Store);
}

TEST(Srsrc, IsClobberedRoundALoop) {
  const SnapshotRef snapshot =
      checkKernel(Fold + ".L:\n" + Store +
                  "s_mov_b32 s2, s4 ; expect: srsrc-clobbered\ns_sub_u32 s4, s2, 1\ns_cbranch_scc1 .L\n");
  EXPECT_THAT(diagnosticOf(*snapshot, "srsrc-clobbered").related.at(0).message, HasSubstr("used here"));
  EXPECT_THAT(mended(*snapshot, "srsrc-clobbered"), HasSubstr("off, s[8:11], 0"));
}

TEST(Srsrc, MayBeSavedAndRestoredOrReused) {
  checkKernel(Fold + "s_mov_b32 s9, s2\ns_mov_b32 s2, 0\ns_mov_b32 s2, s9\n" + Store);
  checkKernel(Fold + Store + "s_mov_b64 s[0:1], 0\ns_mov_b32 s2, -1\ns_mov_b32 s3, 0x20000\n" + Store);
  checkKernel(Fold + "s_mov_b32 s9, 0\ns_cmp_eq_u32 s9, 0\ns_cbranch_scc1 .L\ns_mov_b32 s2, 0\n.L:\n" +
              Store);
}

TEST(Srsrc, IsNeededByCalleesAndAfterThem) {
  checkKernel(Fold + "s_mov_b32 s32, 0\ns_mov_b32 s1, 0 ; expect: srsrc-clobbered\n" + call("leaf"), Leaf);
  checkKernel(Fold + "s_mov_b32 s1, 0\n" + call("plain"), function("plain", "s_setpc_b64 s[30:31]"));
  checkKernel(Fold + call("careless") + Store,
              function("careless", "s_mov_b32 s2, 0 ; expect: srsrc-clobbered\ns_setpc_b64 s[30:31]"));
}

TEST(Srsrc, IsUnknownAfterAnIndexedWrite) {
  checkKernel(Fold + "s_mov_b32 m0, s4\ns_nop 0\ns_movreld_b32 s2, 0\n" + Store);
}

TEST(Srsrc, IsCheckedInInlineAssembly) {
  check(R"(define amdgpu_kernel void @k() {
  %a = alloca i32, addrspace(5)
  call void asm sideeffect "s_mov_b32 s2, 0", "~{memory}"() ; expect: srsrc-clobbered, asm-clobber
  store volatile i32 1, ptr addrspace(5) %a
  ret void
})",
        on("gfx900"), "test.ll");
}

TEST(FlatScratch, IsSetUpByTheProgramOnGfx10) {
  const auto body = [](std::string_view base, std::string_view expected) {
    check(kernel(
        "gfx1030",
        concat(base,
               "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0\ns_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1\n"
               "scratch_store_dword off, v0, off",
               expected, "\ns_endpgm"),
        ".amdhsa_user_sgpr_flat_scratch_init 1\n.amdhsa_system_sgpr_private_segment_wavefront_offset "
        "1\n.amdhsa_private_segment_fixed_size 4"));
  };
  body("s_add_u32 s0, s0, s3\ns_addc_u32 s1, s1, 0\n", "");
  body("", " ; expect: wave-offset-missing");
}

TEST(StackPointer, NeedsSettingOnlyForCalleesThatUseIt) {
  checkKernel(Fold + call("plain"), function("plain", "s_setpc_b64 s[30:31]"));
  checkKernel(Fold + "s_mov_b32 s20, leaf@abs32@lo\ns_mov_b32 s21, 0\ns_swappc_b64 s[30:31], s[20:21] ; "
                     "expect: stack-pointer-unset\n",
              Leaf);
}

TEST(StackPointer, MustBalanceOnEveryPath) {
  const std::string skips = "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 1f\ns_addk_i32 s32, 64\n1:\n";
  check(function("f", skips + "s_setpc_b64 s[30:31] ; expect: stack-pointer-unbalanced"), on("gfx1100"));
  check(function("f", skips + "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 1f\ns_addk_i32 s32, -64\n1: s_setpc_b64 "
                              "s[30:31] ; figure: f unbounded=none"),
        on("gfx1100"));
}

TEST(Silencing, TakesALineACodeOrTheFile) {
  const auto body = [](std::string_view code) { check(kernel("gfx942", concat(code, "\ns_endpgm"))); };
  body("ds_write_b32 v0, v1 ; wavelens-ignore\nds_write_b32 v0, v2 ; expect: undefined-read");
  body("; wavelens-ignore-next-line: hazard, undefined-read (it is junk on purpose)\nds_write_b32 v0, v1");
  body("ds_write_b32 v0, v1 ; wavelens-ignore: hazard ; expect: undefined-read");
  body("ds_write_b32 v0, v1\nds_write_b32 v0, v2 // wavelens-ignore-file: undefined-read");
  body(".macro m\nds_write_b32 v0, v1 ; wavelens-ignore\n.endm\nm");
  body("v_bogus ; wavelens-ignore ; expect: llvm");
}

TEST(Coverage, SaysWhereAJumpIsNotFollowed) {
  const SnapshotRef snapshot =
      snapshotOf(kernel("gfx900", "s_load_dwordx2 s[2:3], s[0:1], 0\ns_waitcnt 0\ns_setpc_b64 s[2:3]",
                        ".amdhsa_user_sgpr_kernarg_segment_ptr 1"));
  EXPECT_THAT(findings(*snapshot), ::testing::ElementsAre("4 incomplete (information)"));
  EXPECT_THAT(snapshot->diagnostics[0].message, ::testing::HasSubstr("s_setpc_b64 (line 7)"));
}

} // namespace
} // namespace wavelens::testing

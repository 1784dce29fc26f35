// Paths that leave the code, and loops that cannot end.
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gtest/gtest.h>

namespace wavelens::testing {
namespace {

/// s0 holds the workgroup's id, which is not known.
SnapshotRef checkKernel(std::string_view code) { return check(kernel("gfx906", code)); }

TEST(Ends, EveryPathOfAKernelNeedsOne) {
  const SnapshotRef open = checkKernel("  v_mov_b32 v1, 0 ; expect: runs-off-end");
  EXPECT_EQ(findings(*snapshotOf(fixed(*open, "runs-off-end"))), std::vector<std::string>{});
  checkKernel(
      "s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 .Lother\ns_endpgm\n.Lother:\ns_nop 0 ; expect: runs-off-end");
  checkKernel(".Lagain:\ns_sub_u32 s0, s0, 1\ns_cbranch_scc0 .Lagain ; expect: runs-off-end");
  checkKernel("s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 .Lend ; expect: runs-off-end\ns_endpgm\n.Lend:");
  checkKernel(concat("s_nop 0 ; expect: runs-off-end\n.p2align 8", function("f", "s_setpc_b64 s[30:31]")));
  check(kernel("gfx1030", "s_nop 0 ; expect: runs-off-end\n.fill 16, 4, 0xbf9f0000"));
}

TEST(Ends, DataIsNoCode) {
  checkKernel("s_mov_b64 vcc, 0 ; expect: runs-off-end\n.float 0.0\ns_endpgm");
  checkKernel("s_getpc_b64 s[2:3]\ns_add_u32 s2, s2, table@rel32@lo+4 ; expect: runs-off-end\ntable:\n.long "
              "0xbf800000\ns_endpgm");
  checkKernel("s_nop 0\n.long 0xbf810000");
  checkKernel("s_branch .Lon\n.float 1.0\n.Lon:\ns_endpgm\n.ascii \"name\"");
}

TEST(Ends, SomePathsNeedNone) {
  checkKernel("s_trap 2");
  checkKernel(".Lspin:\ns_branch .Lspin");
  checkKernel("s_branch .Ltest\n.Lend:\ns_endpgm\n.Ltest:\ns_cmp_eq_u32 s0, 0\ns_cbranch_scc0 "
              ".Lend\ns_cbranch_scc1 .Lend");
  checkKernel("s_branch .Ltest\n.Lend:\ns_endpgm\n.Ltest:\ns_cmp_eq_u32 0, 0\ns_cbranch_scc1 .Lend");
  checkKernel("s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 .LBB0_2\ns_endpgm\n.LBB0_2:\ns_nop 0 ; expect: "
              "runs-off-end (information)");
  check("k:\nv_mov_b32 v1, 0\n", on("gfx906"));
}

TEST(Ends, AFunctionNeedsAReturn) {
  checkKernel(concat("s_endpgm", function("f", "s_nop 0 ; expect: runs-off-end")));
  checkKernel(concat("s_endpgm", function("f", "s_nop 0"), function("g", "s_setpc_b64 s[30:31]")));
}

TEST(BranchTargets, MustBeCode) {
  const auto expectFault = [](std::string_view code, std::string_view words) {
    EXPECT_PRED2(contains, diagnosticOf(*snapshotOf(kernel("gfx906", code)), "branch-target").message, words);
  };
  expectFault("s_branch table\n.rodata\ntable: .long 1", "section of data");
  expectFault("s_branch table\ntable: .float 1.0\ns_endpgm", "label of data");
  expectFault(".set done, 1\ns_branch done\ns_nop 0\ns_endpgm", "the number 1");
  expectFault("s_branch 1\ns_mov_b32 s1, 1000\ns_endpgm", "no instruction starts");
  expectFault(concat(call("table"), "s_endpgm\n.rodata\ntable: .long 1"), "section of data");
  checkKernel("s_branch 2\ns_mov_b32 s1, 1000\ns_endpgm");
}

std::string loop(std::string_view before, std::string_view body, std::string_view branch, bool isEndless) {
  return concat(before, "\n.Lloop:\n", body, '\n', branch, " .Lloop",
                isEndless ? " ; expect: endless-loop" : "", "\ns_endpgm");
}

TEST(EndlessLoops, SomethingMustChangeTheCondition) {
  const SnapshotRef stuck = checkKernel(loop("", "s_cmp_lg_u32 s0, 0", "s_cbranch_scc1", true));
  EXPECT_PRED2(contains, diagnosticOf(*stuck, "endless-loop").message, "changes s0,");
  checkKernel(loop("s_mov_b32 s1, 8", "s_cmp_lg_u32 s1, 0", "s_cbranch_scc1", true));
  checkKernel(loop("", "s_mov_b32 s1, 8\ns_sub_u32 s1, s1, 1\ns_cmp_lg_u32 s1, 0", "s_cbranch_scc1", true));
  checkKernel(loop("", "s_sub_u32 s1, s0, 1\ns_cmp_lg_u32 s1, 0", "s_cbranch_scc1", true));
  checkKernel(loop("s_cmp_lg_u32 s0, 0", "v_add_u32 v0, 1, v0", "s_cbranch_scc1", true));
  checkKernel(loop("", "v_cmp_gt_u32 vcc, s0, v0", "s_cbranch_vccnz", true));
  checkKernel(loop("", "s_sub_u32 s0, s0, 1\ns_cmp_lg_u32 s0, 0", "s_cbranch_scc1", false));
  checkKernel(loop("s_mov_b32 s1, 1", "s_cmp_lg_u32 s1, 0\ns_mov_b32 s1, 0", "s_cbranch_scc1", false));
  checkKernel(loop("", "s_getreg_b32 s1, hwreg(HW_REG_IB_STS)\ns_cmp_lg_u32 s1, 0", "s_cbranch_scc1", false));
  checkKernel(loop("", "ds_read_b32 v1, v0\ns_waitcnt 0\nv_cmp_eq_u32 vcc, 0, v1", "s_cbranch_vccnz", false));
}

TEST(EndlessLoops, OneWayOutThatChangesIsEnough) {
  checkKernel(loop("s_mov_b32 s1, s0", "s_sub_u32 s1, s1, 1\ns_cbranch_scc1 .Lout\ns_cmp_lg_u32 s0, 0",
                   "s_cbranch_scc1", false) +
              "\n.Lout:\ns_endpgm");
  checkKernel(
      loop("", "s_mov_b32 s1, 4\n.Linner:\ns_sub_u32 s1, s1, 1\ns_cbranch_scc0 .Linner\ns_cmp_lg_u32 s0, 0",
           "s_cbranch_scc1", true));
}

TEST(EndlessLoops, LanesMustDropOutInTurn) {
  for (const std::string_view test :
       {"v_cmpx_gt_u32 vcc, s0, v0", "v_cmp_gt_u32 vcc, s0, v0\ns_and_b64 exec, exec, vcc"}) {
    checkKernel(loop("", test, "s_cbranch_execnz", true));
    checkKernel(loop("", concat("v_add_u32 v0, 64, v0\n", test), "s_cbranch_execnz", false));
  }
  checkKernel(loop("", "v_readfirstlane_b32 s1, v0\nv_cmp_eq_u32 vcc, s1, v0\ns_andn2_b64 exec, exec, vcc",
                   "s_cbranch_execnz", false));
}

} // namespace
} // namespace wavelens::testing

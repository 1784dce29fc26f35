// Waits and hazards that start in one function and end in another.
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

constexpr std::string_view Wait = " ; expect: missing-wait\n", Hazard = " ; expect: hazard\n";
constexpr std::string_view Load = "global_load_dword v1, v0, s[4:5]\n", Use = "v_not_b32 v2, v1";
constexpr std::string_view Mfma = "v_mfma_f32_16x16x4_f32 v[4:7], v0, v1, 0\n", Sum = "v_add_f32 v2, v4, v5";

/// `k` calls `f`. A lone finding's fix must leave none.
void checkCall(std::string_view gpu, std::string_view before, std::string_view callee, std::string_view after,
               std::string_view more = "") {
  const std::string text =
      concat(".type k,@function\nk: s_mov_b32 s32, 0\n", before, "\ns_call_b64 s[30:31], f\n", after,
             "\ns_endpgm\n.type f,@function\nf:\n", callee, "\ns_setpc_b64 s[30:31]\n", more);
  SCOPED_TRACE(text);
  const SnapshotRef snapshot = check(text, onGpu(gpu));
  if (findings(*snapshot).size() == 1)
    EXPECT_THAT(
        findings(*snapshotOf(fixed(*snapshot, contains(text, Wait) ? "missing-wait" : "hazard"), onGpu(gpu))),
        ::testing::IsEmpty());
}

TEST(Calls, ALoadIsFollowedPastTheCalleesBranches) {
  checkCall("gfx900", Load, concat("s_cbranch_scc1 .L0\ns_waitcnt vmcnt(0)\n.L0:\n", Use, Wait), "");
  checkCall("gfx900", Load, concat("s_cbranch_scc1 .L0\ns_nop 0\n.L0: s_waitcnt vmcnt(0)\n", Use), "");
  checkCall("gfx900", Load,
            concat("s_cbranch_scc1 .L0\ns_waitcnt vmcnt(0)\n.L0: s_cbranch_scc1 .L1\n", Use, "\n.L1:"), "");
}

TEST(Calls, ALoadIsFollowedIntoTheCalleesCallee) {
  checkCall("gfx900", Load, "s_mov_b64 s[6:7], s[30:31]\ns_call_b64 s[30:31], g\ns_mov_b64 s[30:31], s[6:7]",
            "", concat(".type g,@function\ng:\n", Use, Wait, "s_setpc_b64 s[30:31]\n"));
}

TEST(Calls, ALoadOutlivesACalleeThatDoesNotWait) {
  checkCall("gfx900", Load, "s_nop 0", concat(Use, Wait));
  checkCall("gfx900", Load, "s_waitcnt 0", Use);
  checkCall("gfx900", Load, "global_store_dword v0, v3, s[4:5]", concat("s_waitcnt vmcnt(1)\n", Use));
  checkCall("gfx900", "", Load, concat(Use, Wait));
  checkCall("gfx900", "", Load, concat("s_waitcnt vmcnt(0)\n", Use));
}

TEST(Calls, AScratchStoreOutlivesACallAndAReturn) {
  checkCall("gfx1100", "scratch_store_b32 off, v1, s2",
            concat("s_waitcnt 0\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", Wait, "s_endpgm"), "");
  checkCall("gfx1100", "", "s_waitcnt 0\nscratch_store_b32 off, v1, s32",
            concat("s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", Wait));
}

TEST(Calls, ACalleeHasItsCallersModes) {
  const std::string_view expert = "s_setreg_imm32_b32 hwreg(26, 0, 2), 2\n", store = "ds_store_b32 v0, v2";
  checkCall("gfx1200", expert, concat(Use, '\n', store, Wait), "");
  checkCall("gfx1200", concat(expert, Use), concat(store, Wait), "");
  checkCall("gfx1200", "", concat(Use, '\n', store), "");
}

TEST(Calls, AHazardReachesIntoTheCallee) {
  checkCall("gfx942", Mfma, concat(Sum, Hazard), "");
  checkCall("gfx942", Mfma, concat("s_nop 7\n", Sum, Hazard), "");
  checkCall("gfx942", Mfma, concat("s_nop 8\n", Sum), "");
  checkCall("gfx900", "v_readfirstlane_b32 s4, v0",
            concat("s_cbranch_scc1 .L0\ns_nop 4\n.L0: global_store_dword v0, v1, s[4:5]", Hazard), "");
  checkCall("gfx900", "v_readfirstlane_b32 s4, v0\ns_mov_b32 s4, 0", "global_store_dword v0, v1, s[4:5]", "");
}

TEST(Calls, AHazardReachesBackIntoTheCaller) {
  checkCall("gfx942", "", Mfma, concat(Sum, Hazard));
  checkCall("gfx942", "", concat(Mfma, "s_nop 8"), Sum);
  checkCall("gfx942", Mfma, "s_nop 0", concat(Sum, Hazard));
  checkCall("gfx942", Mfma, "s_nop 7", Sum);
}

TEST(Calls, AJumpMayOutlastTheHazardsOfGfx10AndLater) {
  checkCall("gfx1100", "v_exp_f32 v4, v0", concat(Sum, " ; expect: hazard (information)"), "");
  checkCall("gfx1200", "v_mov_b32 v0, s4\ns_mov_b32 s4, 1", concat("v_mov_b32 v1, s4", Hazard), "");
  checkCall("gfx1200", "v_mov_b32 v0, s30", "s_nop 0", "");
}

TEST(Calls, RecursionComesToAnEnd) {
  checkCall("gfx900", Load,
            "s_cbranch_scc1 .L0\ns_mov_b64 s[6:7], s[30:31]\ns_call_b64 s[30:31], f\ns_mov_b64 s[30:31], "
            "s[6:7]\n.L0:",
            concat(Use, Wait));
}

} // namespace
} // namespace wavelens::testing

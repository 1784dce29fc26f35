// The counters: what they count on each generation, in what order, and what a wait proves.
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

std::string messageOn(std::string_view gpu, std::string_view body) {
  return diagnosticOf(*checkTiming(gpu, body), "missing-wait").message;
}

TEST(Waits, MessageNamesTheLoadAndTheWeakestWait) {
  const SnapshotRef snapshot = checkTiming("gfx900", R"(global_load_dwordx2 v[2:3], v0, s[4:5]
    global_load_dword v4, v0, s[4:5]
    v_not_b32 v5, v3 ; expect: missing-wait)");
  const Diagnostic& missing = diagnosticOf(*snapshot, "missing-wait");
  EXPECT_EQ(
      missing.message,
      "v3 is read while global_load_dwordx2 (line 2) may still be in flight; it needs s_waitcnt vmcnt(1)");
  EXPECT_EQ(snapshot->file->lineOf(missing.related.at(0).location.range.begin), 1U);
  EXPECT_FALSE(missing.dependsOnGpu);
}

TEST(Waits, MessageNamesBothSourcesThatAreInFlight) {
  EXPECT_EQ(messageOn("gfx900",
                      "ds_read_b32 v1, v0\nds_read_b32 v2, v0\nv_add_f32 v3, v1, v2 ; expect: missing-wait"),
            "v1 is read while ds_read_b32 (line 2) may still be in flight, and v2 is read while ds_read_b32 "
            "(line 3) may still be in flight; it needs s_waitcnt lgkmcnt(0)");
}

TEST(Waits, ANumericWaitMakesAFindingDependOnTheGpu) {
  const SnapshotRef snapshot = checkTiming(
      "gfx1100", "s_load_b32 s4, s[0:1], 0\ns_waitcnt 0xc07f\ns_not_b32 s5, s4 ; expect: missing-wait");
  EXPECT_TRUE(diagnosticOf(*snapshot, "missing-wait").dependsOnGpu);
}

TEST(Waits, StoresShareTheLoadCounterUpToGfx9) {
  const std::string body = "global_load_dword v1, v0, s[4:5]\nglobal_store_dword v0, v2, s[4:5]\ns_waitcnt "
                           "vmcnt(1)\nv_not_b32 v3, v1";
  checkTiming("gfx900", body);
  EXPECT_TRUE(
      diagnosticOf(*checkTiming("gfx1030", body + " ; expect: missing-wait"), "missing-wait").dependsOnGpu);
}

TEST(Waits, ScalarLoadsReturnInAnyOrder) {
  EXPECT_THAT(messageOn("gfx900",
                        "s_load_dword s4, s[0:1], 0\ns_load_dword s5, s[0:1], 4\ns_waitcnt lgkmcnt(1)\n"
                        "s_not_b32 s6, s4 ; expect: missing-wait"),
              HasSubstr("s_waitcnt lgkmcnt(0) (scalar loads return in any order)"));
}

TEST(Waits, OnlyOperationsOfTheSameKindKeepTheirOrder) {
  checkTiming("gfx900", "ds_read_b32 v1, v0\ns_load_dword s4, s[0:1], 0\ns_waitcnt lgkmcnt(1)\nv_not_b32 v3, "
                        "v1 ; expect: missing-wait");
  checkTiming("gfx900", "ds_read_b32 v1, v0\nds_read_b32 v2, v0 gds\ns_waitcnt lgkmcnt(1)\nv_not_b32 v3, v1 "
                        "; expect: missing-wait");
  // Whatever the scalar load does, two LDS reads in flight would make a count of 2.
  checkTiming("gfx900", "s_load_dword s4, s[0:1], 0\nds_read_b32 v1, v0\nds_read_b32 v2, v0\ns_waitcnt "
                        "lgkmcnt(1)\nv_not_b32 v3, v1");
}

TEST(Waits, FlatDoesNotKeepLdsInOrderBeforeGfx10) {
  const std::string body =
      "ds_read_b32 v4, v0\nflat_load_dword v2, v[0:1]\ns_waitcnt lgkmcnt(1)\nv_not_b32 v3, v4";
  checkTiming("gfx900", body + " ; expect: missing-wait");
  checkTiming("gfx1030", body);
}

TEST(Waits, FlatIsGlobalUnlessItCanReachLds) {
  const std::string loads = "flat_load_dword v2, v[0:1]\nflat_load_dword v3, v[0:1]\ns_waitcnt vmcnt(1) "
                            "lgkmcnt(1)\nv_not_b32 v4, v2";
  checkTiming("gfx803", loads);
  checkTiming("gfx900", loads);
  const std::string aperture = "s_mov_b64 s[0:1], src_shared_base\nv_mov_b32 v1, s1\n";
  EXPECT_THAT(messageOn("gfx900", aperture + loads + " ; expect: missing-wait"),
              HasSubstr("vmcnt(0) lgkmcnt(0)"));
  checkTiming("gfx1030", aperture + loads);
  checkTiming("gfx1030",
              aperture +
                  "flat_load_dword v2, v[0:1]\ns_waitcnt vmcnt(0)\nv_not_b32 v4, v2 ; expect: missing-wait");
}

TEST(Waits, AFullCounterHoldsTheNextOperationBack) {
  const auto body = [](unsigned later) {
    return concat("ds_read_b32 v1, v0\n", repeated("ds_write_b32 v0, v2", later), "v_not_b32 v3, v1");
  };
  EXPECT_THAT(messageOn("gfx900", body(14) + " ; expect: missing-wait"), EndsWith("lgkmcnt(14)"));
  checkTiming("gfx900", body(15));
  EXPECT_THAT(messageOn("gfx1030", body(15) + " ; expect: missing-wait"), EndsWith("lgkmcnt(15)"));
}

TEST(Waits, NumericOperandsFollowTheGeneration) {
  const auto body = [](std::string_view operand) {
    return concat("global_load_dword v1, v0, s[4:5]\ns_waitcnt ", operand, "\nv_not_b32 v3, v1");
  };
  checkTiming("gfx900", body("0xf70"));
  checkTiming("gfx900", body("0x3f7") + " ; expect: missing-wait");
  checkTiming("gfx1100", body("0x3f7"));
  checkTiming("gfx1100", body("0xf70") + " ; expect: missing-wait");
}

TEST(Waits, SingleCounterFormsOfGfx10) {
  checkTiming("gfx1030", "global_load_dword v1, v0, s[4:5]\ns_waitcnt_vmcnt null, 0\nv_not_b32 v3, v1");
  checkTiming("gfx1030", "global_load_dword v1, v0, s[4:5]\ns_waitcnt_vmcnt s0, 3\nv_not_b32 v3, v1");
  checkTiming(
      "gfx1030",
      "global_load_dword v1, v0, s[4:5]\ns_waitcnt_vscnt null, 0\nv_not_b32 v3, v1 ; expect: missing-wait");
}

TEST(Waits, SplitCountersOfGfx12) {
  const std::string loads = "global_load_b32 v1, v0, s[4:5]\nds_load_b32 v2, v0\nds_load_b32 v3, v0\n";
  checkTiming("gfx1200", loads + "s_wait_loadcnt_dscnt 0x1\nv_add_f32 v4, v1, v2");
  checkTiming("gfx1200", loads + "s_wait_idle\nv_add_f32 v4, v1, v3");
  checkTiming("gfx1200", loads + "s_wait_storecnt_dscnt 0\nv_add_f32 v4, v1, v2 ; expect: missing-wait");
  EXPECT_THAT(messageOn("gfx1200", loads + "v_add_f32 v4, v1, v2 ; expect: missing-wait"),
              EndsWith("s_wait_loadcnt_dscnt 0x1"));
  EXPECT_THAT(messageOn("gfx1200", "image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:1D\ns_wait_loadcnt "
                                   "0\nv_not_b32 v2, v1 ; expect: missing-wait"),
              EndsWith("s_wait_samplecnt 0"));
  EXPECT_THAT(messageOn("gfx1200",
                        "s_load_b32 s2, s[0:1], 0\ns_wait_dscnt 0\ns_not_b32 s3, s2 ; expect: missing-wait"),
              HasSubstr("s_wait_kmcnt 0"));
}

TEST(Waits, InterpolationHasAWaitBuiltIn) {
  const std::string loads = "lds_param_load v1, attr0.x\nlds_param_load v2, attr0.y\n";
  checkTiming("gfx1100", loads + "v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1");
  checkTiming("gfx1100", loads + "v_interp_p10_f32 v3, v2, v0, v2 wait_exp:1 ; expect: missing-wait");
}

TEST(Waits, OverwritingAResult) {
  EXPECT_THAT(
      messageOn("gfx900", "ds_read_b32 v1, v0\nv_mov_b32 v1, 0 ; expect: missing-wait\nv_not_b32 v2, v1"),
      HasSubstr("may yet write it"));
  checkTiming("gfx900", "ds_read_b32 v1, v0\nglobal_load_dword v1, v0, s[4:5] ; expect: "
                        "missing-wait\ns_waitcnt 0\nv_not_b32 v2, v1");
  checkTiming("gfx900", "ds_read_b32 v1, v0\ns_not_b64 exec, exec\nv_mov_b32 v1, 0");
}

TEST(Waits, LoadsOfOneKindLandInOrderBeforeGfx12) {
  const std::string first = "global_load_dword v1, v0, s[4:5]\nglobal_load_dword v1, v0, s[6:7]",
                    rest = "\ns_waitcnt 0\nv_not_b32 v2, v1";
  checkTiming("gfx1100", first + rest);
  checkTiming("gfx1200", first + " ; expect: missing-wait" + rest);
  checkTiming("gfx1030", "global_load_dword v1, v0, s[4:5]\nimage_sample v1, v0, s[0:7], s[8:11] dmask:1 "
                         "dim:1D ; expect: missing-wait" +
                             rest);
}

TEST(Waits, HalvesOfARegisterAreLoadedApart) {
  checkTiming(
      "gfx900",
      "ds_read_u16_d16 v1, v0\nglobal_load_short_d16_hi v1, v0, s[4:5]\ns_waitcnt 0\nv_not_b32 v2, v1");
  checkTiming("gfx900", "ds_read_u16_d16_hi v1, v0\nv_not_b32 v2, v1 ; expect: missing-wait");
}

TEST(Waits, AnAtomicHoldsItsRegisterOnlyIfItReturns) {
  checkTiming("gfx900", "buffer_atomic_add v1, off, s[4:7], 0\nv_not_b32 v2, v1");
  checkTiming("gfx900", "buffer_atomic_add v1, off, s[4:7], 0 glc\nv_not_b32 v2, v1 ; expect: missing-wait");
  checkTiming("gfx900", "image_atomic_add v1, v0, s[0:7] dmask:1 unorm\nv_not_b32 v2, v1");
}

TEST(Waits, ExportsHoldTheirSourcesAndExec) {
  const std::string first = "exp param0 v0, v1, off, off\n";
  checkTiming("gfx900", first + "v_not_b32 v2, v1");
  EXPECT_THAT(messageOn("gfx900", first + "v_mov_b32 v1, 0 ; expect: missing-wait"),
              EndsWith("may yet read it; it needs s_waitcnt expcnt(0)"));
  checkTiming("gfx900", first + "s_mov_b64 exec, s[0:1] ; expect: missing-wait");
  checkTiming("gfx900", first + "exp param1 v4, off, off, off\ns_waitcnt expcnt(1)\nv_mov_b32 v1, 0");
  checkTiming("gfx900",
              first +
                  "exp pos0 v4, off, off, off\ns_waitcnt expcnt(1)\nv_mov_b32 v1, 0 ; expect: missing-wait");
}

TEST(Waits, StoresHoldTheirDataOnGfx6) {
  const std::string store = "buffer_store_dword v1, v0, s[4:7], 0 offen\n";
  checkTiming("gfx600", store + "v_mov_b32 v0, 0\nv_mov_b32 v1, 0 ; expect: missing-wait");
  checkTiming("gfx600", store + "s_waitcnt vmcnt(0)\nv_mov_b32 v1, 0");
  checkTiming("gfx700", store + "v_mov_b32 v1, 0");
}

TEST(Waits, IndexedRegistersAreUnknown) {
  checkTiming("gfx803", "ds_read_b32 v1, v0\nv_movrels_b32 v2, v1");
  checkTiming("gfx900",
              "ds_read_b32 v1, v0\ns_set_gpr_idx_on s0, gpr_idx(SRC0)\nv_mov_b32 v2, v1\ns_set_gpr_idx_off\n"
              "v_mov_b32 v3, v1 ; expect: missing-wait");
}

TEST(Waits, OneMissingWaitDrawsOneWarning) {
  EXPECT_THAT(messageOn("gfx900", R"(ds_read_b32 v1, v0
    ds_read_b32 v2, v0
    ds_read_b32 v3, v0
    v_not_b32 v4, v1 ; expect: missing-wait
    v_not_b32 v5, v1
    v_not_b32 v6, v2)"),
              EndsWith("lgkmcnt(1)"));
  checkTiming("gfx900", R"(ds_read_b32 v1, v0
    s_cbranch_scc1 .Lelse
    v_not_b32 v4, v1 ; expect: missing-wait
    s_endpgm
  .Lelse:
    v_not_b32 v5, v1)");
}

TEST(Waits, ALaterWaitThatIsTooWeakIsAFaultOfItsOwn) {
  checkTiming("gfx900", R"(ds_read_b32 v1, v0
    ds_read_b32 v2, v0
    v_not_b32 v4, v1 ; expect: missing-wait
    s_waitcnt lgkmcnt(1)
    v_not_b32 v6, v2 ; expect: missing-wait)");
}

std::string callerAnd(std::string_view callee) {
  return concat(R"(.type k,@function
    k: s_mov_b32 s32, 0
    ds_read_b32 v0, v1
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, f@rel32@lo+4
    s_addc_u32 s5, s5, f@rel32@hi+12
    s_swappc_b64 s[30:31], s[4:5]
    v_not_b32 v2, v0
    s_endpgm
    .type f,@function
    f:
  )",
                callee, '\n');
}

TEST(Waits, AFunctionWaitsWhenItStartsAndBeforeItReturns) {
  check(callerAnd("s_waitcnt 0\nv_not_b32 v0, v0\ns_setpc_b64 s[30:31]"), onGpu("gfx900"));
  check(callerAnd("v_not_b32 v0, v0 ; expect: missing-wait\ns_setpc_b64 s[30:31]"), onGpu("gfx900"));
  check(callerAnd("s_waitcnt 0\nds_read_b32 v0, v0\ns_setpc_b64 s[30:31] ; expect: missing-wait"),
        onGpu("gfx900"));
}

TEST(Waits, UnreadCodeMayHaveWaited) {
  check(inFunction("global_load_dword v1, v0, s[0:1]\ns_waitcn vmcnt(0) ; expect: llvm\nv_not_b32 v2, v1"),
        onGpu("gfx900"));
}

TEST(Waits, ASixteenBitLoadTakesTheWholeRegisterUnderEcc) {
  constexpr std::string_view Body = "global_load_short_d16_hi v1, v0, s[4:5]\nds_write_b16 v0, v1";
  checkTiming("gfx900", Body);
  checkTiming("gfx906 -sramecc", Body);
  checkTiming("gfx942", concat(Body, " ; expect: missing-wait"));
}

TEST(Waits, ASixteenBitLoadMayUndoAWriteToTheOtherHalfFromGfx11) {
  constexpr std::string_view Load = "global_load_d16_b16 v1, v0, s[4:5]\n";
  checkTiming("gfx1100", concat(Load, "v_mul_f16 v1.h, v2.l, v2.l ; expect: missing-wait"));
  checkTiming("gfx1200", concat(Load, "ds_load_u16_d16_hi v1, v0 ; expect: missing-wait"));
  checkTiming("gfx1200", concat(Load, "global_load_d16_hi_b16 v1, v0, s[4:5]"));
  checkTiming("gfx1100", concat(Load, "v_mul_f16 v2.h, v1.h, v2.l"));
}

} // namespace
} // namespace wavelens::testing

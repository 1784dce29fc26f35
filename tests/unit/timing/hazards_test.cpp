// How hazards are counted across control flow, what they say, and where the compiler is only being careful.
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

TEST(Hazards, MessageGivesTheWaitStatesNeededAndFound) {
  const SnapshotRef snapshot = checkTiming("gfx942", R"(v_mfma_f32_16x16x4_f32 v[4:7], v1, v1, 0
    s_nop 1
    v_add_f32 v2, v4, v1 ; expect: hazard)");
  const Diagnostic& hazard = diagnosticOf(*snapshot, "hazard");
  EXPECT_EQ(hazard.message,
            "v_add_f32 reads v4 too soon after v_mfma_f32_16x16x4_f32 (line 2) writes it: 10 wait "
            "states needed, 2 found; insert s_nop 7");
  EXPECT_TRUE(hazard.dependsOnGpu);
  EXPECT_EQ(snapshot->file->lineOf(hazard.related.at(0).location.range.begin), 1U);
}

TEST(Hazards, CountsTheShortestPath) {
  const SnapshotRef snapshot = checkTiming("gfx900", R"(v_readfirstlane_b32 s4, v0
    s_cbranch_scc1 .Lskip
    s_nop 7
  .Lskip:
    global_load_dword v1, v0, s[4:5] ; expect: hazard)");
  EXPECT_THAT(diagnosticOf(*snapshot, "hazard").message,
              HasSubstr("5 wait states needed, 1 found; insert s_nop 3"));
}

TEST(Hazards, CountsAcrossABackEdge) {
  checkTiming("gfx900", R"(.Lloop:
    global_store_dword v0, v1, s[4:5] ; expect: hazard
    s_nop 7
    v_readfirstlane_b32 s4, v0
    s_cbranch_vccnz .Lloop)");
}

TEST(Hazards, IgnoresAPathThatBranchesRuleOut) {
  checkTiming("gfx900", R"(s_cmp_eq_u32 s0, 0
    v_readfirstlane_b32 s4, v0
    s_cbranch_scc1 .Lskip
    s_nop 7
  .Lskip:
    s_cbranch_scc1 .Lend
    global_load_dword v1, v0, s[4:5]
  .Lend:)");
}

TEST(Hazards, OneNopServesTheReadsThatFollow) {
  const SnapshotRef snapshot = checkTiming("gfx90a", R"(v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0
    v_mfma_f32_32x32x2f32 a[4:19], v0, v1, 0
    v_accvgpr_read_b32 v2, a0 ; expect: hazard
    v_accvgpr_read_b32 v3, a1
    v_accvgpr_read_b32 v4, a4)");
  EXPECT_EQ(diagnosticOf(*snapshot, "hazard").fixes.at(0).title, "Insert s_nop 15 and s_nop 0");
}

TEST(Hazards, SeparateCausesAreSeparateFindings) {
  checkTiming("gfx942", R"(v_mfma_f32_16x16x4_f32 v[4:7], v1, v1, 0
    v_rcp_f32 v8, v9
    v_not_b32 v10, v8 ; expect: hazard
    v_not_b32 v11, v4 ; expect: hazard)");
}

TEST(Hazards, NopKeepsOnlyItsLowBits) {
  checkTiming("gfx900", "v_mov_b32 v1, 0\ns_nop 16\nv_mov_b32_dpp v2, v1 row_shr:1 ; expect: hazard");
}

TEST(Hazards, CarriesAndSelectMasksNeedNoWait) {
  checkTiming("gfx942", R"(v_add_co_u32 v0, vcc, v0, v2
    v_addc_co_u32 v1, vcc, v1, v3, vcc
    v_cmp_eq_u32 s[0:1], v4, v5
    v_cndmask_b32 v6, v7, v8, s[0:1])");
}

TEST(Hazards, AccumulatingInPlaceNeedsNoWait) {
  checkTiming("gfx942", repeated("v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]", 3));
  checkTiming("gfx90a", repeated("v_dot2_f32_f16 v1, v2, v3, v1", 3));
  checkTiming("gfx1200", repeated("v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[16:19], v[0:7]", 3));
}

TEST(Hazards, AnMfmaBetweenCountsForTheTimeItWaits) {
  const std::string two =
      "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[0:15]\nv_mfma_f32_32x32x2f32 a[16:31], v0, v1, a[16:31]\n";
  EXPECT_THAT(
      diagnosticOf(*checkTiming("gfx908", two + "v_accvgpr_read_b32 v2, a0 ; expect: hazard"), "hazard")
          .message,
      HasSubstr("18 wait states needed, 16 found"));
  checkTiming("gfx908", two + "v_mfma_f32_32x32x2f32 a[32:47], v0, v1, a[32:47]\nv_accvgpr_read_b32 v2, a0");
  checkTiming(
      "gfx942",
      "v_mov_b32 v2, 0\nv_mfma_f32_16x16x4_f32 a[0:3], v0, v1, 0\nv_mfma_f32_16x16x4_f32 a[4:7], v2, v1, 0");
}

TEST(Hazards, WhatProductionKernelsDoWithout) {
  checkTiming("gfx942", "v_cmpx_eq_u32 vcc, v0, v1\ns_mov_b64 exec, -1\nv_readfirstlane_b32 s4, v0");
  checkTiming("gfx942", "s_mov_b32 m0, 0\nbuffer_load_dword v0, s[4:7], 0 offen lds");
  checkTiming("gfx908", "v_accvgpr_read_b32 v2, a0\nds_write_b32 v9, v2");
  checkTiming("gfx906", "v_mov_b32 v3, 0\nv_add_f32_dpp v3, v4, v3 row_mirror");
  checkTiming("gfx1100 +wavefrontsize64", "v_rcp_f32 v1, v0\nv_not_b32 v2, v1");
}

TEST(Hazards, OtherQuietCases) {
  checkTiming("gfx900", "buffer_store_dwordx4 v[0:3], off, s[4:7], s8\nv_mov_b32 v1, 0");
  checkTiming("gfx900", "v_cmpx_eq_u32 vcc, v0, v1\nglobal_store_dword v[0:1], v2, off");
  checkTiming("gfx900", "v_readfirstlane_b32 s4, v0\ns_mov_b32 s4, s8\nglobal_store_dword v0, v1, s[4:5]");
  checkTiming("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE), s0\ns_getreg_b32 s1, hwreg(HW_REG_STATUS)");
  checkTiming("gfx900", "s_load_dword s4, s[0:1], 0\ns_load_dword s0, s[2:3], 0");
  checkTiming("gfx942", "v_pk_add_f16 v1, v2, v3\nv_not_b32 v4, v1");
  checkTiming("gfx1030", "global_store_dword v0, v1, s[4:5]\ns_mov_b32 s4, 0");
  checkTiming("gfx1150", "v_rcp_f32 v1, v0\nv_not_b32 v2, v1");
  checkTiming("gfx1200", "s_mov_b32 s0, s9\ns_mov_b32 s2, s0");
}

TEST(Hazards, UnreadCodeHidesWhatCameBefore) {
  check(inFunction("v_mov_b32 v1, 0\nbogus ; expect: llvm\nv_mov_b32_dpp v2, v1 row_shr:1"), onGpu("gfx900"));
}

} // namespace
} // namespace wavelens::testing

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
  checkTiming("gfx942", R"(v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0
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

/// How many wait states the code between a 16-pass MFMA and a read of its result counts for.
unsigned timeOf(std::string_view gpu, std::string_view between) {
  const SnapshotRef snapshot =
      checkTiming(gpu, concat("v_mfma_f32_32x32x4f16 a[0:31], v[0:1], v[2:3], 0\n", between,
                              "\nv_accvgpr_read_b32 v9, a0 ; expect: hazard"));
  const std::string& message = diagnosticOf(*snapshot, "hazard").message;
  return std::stoi(message.substr(message.find("needed, ") + sizeof "needed,"));
}

TEST(Hazards, SlowInstructionsCountForTheirTime) {
  EXPECT_EQ(timeOf("gfx942", "v_not_b32 v8, v8"), 1U);
  EXPECT_EQ(timeOf("gfx942", "v_exp_f32 v8, v8"), 4U);
  EXPECT_EQ(timeOf("gfx950", "v_exp_f32 v8, v8"), 2U);
  EXPECT_EQ(timeOf("gfx942", "s_barrier"), 6U);
  EXPECT_EQ(timeOf("gfx942", "v_pk_add_f16 v8, v8, v8"), 1U);
  EXPECT_EQ(timeOf("gfx942", "v_pk_add_f32 v[6:7], v[6:7], v[6:7]"), 18U);
  EXPECT_EQ(timeOf("gfx942", "s_nop 3\nv_pk_add_f32 v[6:7], v[6:7], v[6:7]"), 18U);
  EXPECT_EQ(timeOf("gfx950", "v_pk_add_f32 v[6:7], v[6:7], v[6:7]"), 19U);
  EXPECT_EQ(timeOf("gfx90a", "v_exp_f32 v8, v8\ns_barrier\nv_pk_add_f32 v[6:7], v[6:7], v[6:7]"), 3U);
}

TEST(Hazards, ABranchCountsForItsTimeOnlyWhereItIsTaken) {
  EXPECT_EQ(timeOf("gfx942", "s_branch .L\n.L:"), 5U);
  EXPECT_EQ(timeOf("gfx942", "s_cbranch_scc1 .L\ns_nop 15\n.L:"), 5U);
  EXPECT_EQ(timeOf("gfx942", "s_cbranch_scc1 .L\ns_nop 0\n.L:"), 2U);
  EXPECT_EQ(timeOf("gfx942", "s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 .L\ns_nop 0\n.L:"), 4U);
  EXPECT_EQ(timeOf("gfx90a", "s_branch .L\n.L:"), 1U);
  checkTiming("gfx942", "v_mov_b32 v1, 0\ns_branch .L\n.L: v_mov_b32_dpp v2, v1 row_shr:1 ; expect: hazard");
}

TEST(Hazards, ValuWaitsForAnMfmaThatUsesItsMultipliers) {
  checkTiming("gfx942",
              "v_mfma_f32_16x16x4_f32 v[4:7], v1, v1, 0\nv_not_b32 v8, v8\ns_nop 1\nv_not_b32 v2, v4");
  checkTiming("gfx942", "v_mfma_f32_16x16x4_f32 v[4:7], v1, v1, 0\nv_not_b32 v8, v8\ns_nop 0\nv_not_b32 v2, "
                        "v4 ; expect: hazard");
}

TEST(Hazards, AScalarReadWaitsForTheValuThatWritesIt) {
  const auto with = [](std::string_view between) {
    return concat("v_readlane_b32 s5, v9, 1\nv_readlane_b32 s4, v9, 0\n", between,
                  "\ns_nop 0\nglobal_store_dword v0, v1, s[4:5]");
  };
  checkTiming("gfx942", with("s_and_b32 s5, s5, 0xffff"));
  checkTiming("gfx942", with("s_and_b32 s5, s6, 0xffff") + " ; expect: hazard");
}

TEST(Hazards, PaddingAllowsForAStallThatItWouldOnlyReplace) {
  checkTiming("gfx942", R"(v_mfma_f32_32x32x4f16 a[0:31], v[0:1], v[2:3], 0
    v_accvgpr_write_b32 a40, v9
    v_mov_b32_dpp v8, v9 row_shr:1
    v_accvgpr_read_b32 v4, a0 ; expect: hazard
    v_pk_add_f32 v[6:7], v[6:7], v[6:7]
    v_accvgpr_read_b32 v5, a1)");
}

TEST(Hazards, ALaterWmmaOrAWaitForTheValuEndsThoseOfAWmma) {
  const std::string first = "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[0:7]\n";
  checkTiming("gfx1250",
              first + "v_wmma_f32_16x16x32_f16 v[24:31], v[32:39], v[16:23], v[24:31]\nv_not_b32 v8, v0");
  checkTiming("gfx1250", first + "s_wait_alu depctr_va_vdst(0)\nv_not_b32 v8, v0");
  checkTiming("gfx1250", first + "ds_load_b32 v8, v40\ns_wait_dscnt 0\nv_not_b32 v8, v8");
}

TEST(Hazards, ReplacingOneRegisterOfAResultLeavesTheOthersAtRisk) {
  checkTiming("gfx942", R"(v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], 0
    ds_read_b32 v0, v30
    s_waitcnt lgkmcnt(0)
    v_not_b32 v31, v0
    v_not_b32 v31, v1 ; expect: hazard)");
}

TEST(Hazards, AnOldInstructionIsNotForgotten) {
  checkTiming("gfx1010",
              concat("global_store_dword v0, v1, s[4:5]\n",
                     repeated("global_store_dword v0, v1, s[6:7]", 300), "s_mov_b32 s4, 0 ; expect: hazard"));
}

TEST(Hazards, SaysWhereThereWasTooMuchToFollow) {
  const SnapshotRef snapshot =
      snapshotOf(inFunction(repeated("global_store_dword v0, v1, s[6:7]", 1100)), onGpu("gfx1010"));
  EXPECT_THAT(diagnosticOf(*snapshot, "incomplete").message, HasSubstr("not fully checked for hazard"));
}

TEST(Hazards, AWideShiftMisreadsTheLastVgprOnGfx90a) {
  const std::string shift = "v_mov_b32 v7, 3\nv_lshlrev_b64 v[0:1], v7, 1";
  check(inFunction(shift + " ; expect: hazard"), onGpu("gfx90a"));
  check(inFunction("v_ashrrev_i64 v[0:1], v15, v[2:3] ; expect: hazard"), onGpu("gfx90a"));
  checkTiming("gfx942", shift);
  checkTiming("gfx90a", shift + "\nv_mov_b32 v8, 0");
  checkTiming("gfx90a", "v_lshlrev_b64 v[0:1], v6, 1\nv_lshlrev_b32 v0, v7, v0");
  const auto declaring = [](unsigned vgprs) {
    return concat(".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr ", vgprs,
                  "\n.amdhsa_next_free_sgpr 1\n.amdhsa_accum_offset 8\n.end_amdhsa_kernel\n");
  };
  check(inFunction(shift + " ; expect: hazard") + declaring(8), onGpu("gfx90a"));
  check(inFunction(shift) + declaring(9), onGpu("gfx90a"));
}

TEST(Hazards, WhatProductionKernelsDoWithout) {
  checkTiming("gfx942", "v_cmpx_eq_u32 vcc, v0, v1\ns_mov_b64 exec, -1\nv_readfirstlane_b32 s4, v0");
  checkTiming("gfx942", "s_mov_b32 m0, 0\nbuffer_load_dword v0, s[4:7], 0 offen lds");
  checkTiming("gfx908", "v_accvgpr_read_b32 v2, a0\nds_write_b32 v9, v2");
  checkTiming("gfx906", "v_mov_b32 v3, 0\nv_add_f32_dpp v3, v4, v3 row_mirror");
}

TEST(Hazards, OtherQuietCases) {
  checkTiming("gfx900", "buffer_store_dwordx4 v[0:3], off, s[4:7], s8\nv_mov_b32 v1, 0");
  checkTiming("gfx900", "v_cmpx_eq_u32 vcc, v0, v1\nglobal_store_dword v[0:1], v2, off");
  checkTiming("gfx900", "v_readfirstlane_b32 s4, v0\ns_mov_b32 s4, s8\nglobal_store_dword v0, v1, s[4:5]");
  checkTiming("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE), s0\ns_getreg_b32 s1, hwreg(HW_REG_STATUS)");
  checkTiming("gfx900", "s_load_dword s4, s[0:1], 0\ns_load_dword s0, s[2:3], 0");
  checkTiming("gfx942", "v_pk_add_f16 v1, v2, v3\nv_not_b32 v4, v1");
  checkTiming("gfx1030", "global_store_dword v0, v1, s[4:5]\ns_mov_b32 s4, 0");
  checkTiming(
      "gfx942",
      "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1\nv_mov_b32_sdwa v1, v2 dst_sel:WORD_0 dst_unused:UNUSED_PAD");
  checkTiming("gfx600", "s_mov_b32 s5, 0\ns_load_dword s0, s[4:5], 0");
  checkTiming("gfx700", "s_load_dword s4, s[0:1], 0\ns_waitcnt lgkmcnt(0)\n.L: v_cmp_eq_u32 vcc, s4, "
                        "v1\ns_waitcnt lgkmcnt(0)\ns_cbranch_vccz .L");
  checkTiming("gfx900 +xnack", "s_load_dwordx2 s[0:1], s[0:1], 0");
  checkTiming("gfx1010", "ds_write_b32 v0, v1\nglobal_store_dword v0, v1, s[4:5]");
  checkTiming("gfx1250",
              "s_mov_b32 s102, 0\ns_mov_b32 s0, src_flat_scratch_base_hi\ns_mov_b64 s[2:3], src_shared_base");
  checkTiming("gfx1250", "v_mov_b32 v0, 0\ns_getreg_b32 s1, hwreg(HW_REG_MODE)");
  checkTiming("gfx1250",
              "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], 0, v40, v41\nv_mov_b32 v40, 0");
  checkTiming(
      "gfx1010",
      "ds_write_b32 v0, v1\ns_waitcnt lgkmcnt(0)\ns_branch .L\n.L: global_store_dword v0, v1, s[4:5]");
  checkTiming("gfx1150", "v_rcp_f32 v1, v0\nv_not_b32 v2, v1");
  checkTiming("gfx1200", "s_mov_b32 s0, s9\ns_mov_b32 s2, s0");
}

TEST(Hazards, UnreadCodeHidesWhatCameBefore) {
  check(inFunction("v_mov_b32 v1, 0\nbogus ; expect: llvm\nv_mov_b32_dpp v2, v1 row_shr:1"), onGpu("gfx900"));
}

} // namespace
} // namespace wavelens::testing

// State that instructions use without naming it: SCC, VCC, EXEC, M0 and the wave's size.
#include "unit/support/kernels.h"
#include "unit/support/one_code.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

SnapshotRef body(std::string_view code, std::string_view text, std::string_view cpu) {
  return checkOnly(code, kernel(cpu, concat(text, "\ns_endpgm"), ".amdhsa_user_sgpr_kernarg_segment_ptr 1"));
}
SnapshotRef lost(std::string_view text, std::string_view cpu = "gfx942") {
  return body("lost-result", text, cpu);
}
SnapshotRef exec(std::string_view text, std::string_view cpu = "gfx942") {
  return body("exec-mask", text, cpu);
}
SnapshotRef m0(std::string_view text, std::string_view cpu) { return body("m0-unset", text, cpu); }

TEST(LostResult, ACompareReplacedByAByProduct) {
  const SnapshotRef snapshot =
      lost("s_cmp_eq_u32 s4, 0\n s_add_u32 s5, s5, 1 !\n s_cbranch_scc1 1f\n s_nop 0\n1:");
  EXPECT_THAT(diagnosticOf(*snapshot, "lost-result").message, HasSubstr("the SCC of s_cmp_eq_u32 (line 5)"));
  lost("s_bitcmp1_b32 s4, 0\n s_and_b32 s5, s5, 3 !\n s_cselect_b32 s6, 1, 2");
  lost("s_cmp_eq_u32 s4, 0\n s_add_u32 s6, s6, 1\n s_addc_u32 s7, s7, 0 !\n s_cselect_b32 s6, 1, 2");
  lost("v_cmp_eq_u32 vcc, 0, v0\n v_add_co_u32 v1, vcc, 1, v0 !\n v_cndmask_b32 v2, v0, v1, vcc");
  lost("v_cmp_eq_u32 vcc_lo, 0, v0\n v_add_co_u32 v1, vcc_lo, 1, v0 !\n s_and_saveexec_b32 s4, vcc_lo",
       "gfx1100");
  lost("s_cmp_eq_u32 s4, 0\n s_not_b64 exec, exec\n s_not_b64 exec, exec !\n s_cselect_b32 s6, 1, 2");
}

TEST(LostResult, ACompareLostOnOnePathOrInALaterBlock) {
  lost("s_cmp_eq_u32 s4, 0\n s_cbranch_execz 1f\n s_lshl_b32 s5, s5, 1 !\n1: s_cselect_b32 s6, 1, 2");
  lost("s_cmp_eq_u32 s4, 0\n s_cbranch_execz 1f\n s_nop 0\n1: s_lshl_b32 s5, s5, 1 !\n s_cselect_b32 s6, 1, "
       "2");
  lost("s_cmp_eq_u32 s4, 0\n s_cbranch_execz 1f\n s_cselect_b32 s6, 1, 2\n1: s_and_b32 s5, s5, 1\n "
       "s_cselect_b32 s7, 1, 2");
}

TEST(LostResult, ACompareThatIsReadOrOnlyWasted) {
  lost("s_cmp_eq_u32 s4, 0\n s_mul_i32 s5, s5, 3\n s_mov_b32 s7, 0\n s_cselect_b32 s6, 1, 2");
  lost("s_cmp_eq_u32 s4, 0\n s_cselect_b32 s6, 1, 2\n s_and_b32 s5, s5, 1\n s_cselect_b32 s7, 1, 2");
  lost("s_cmp_eq_u32 s4, 0\n s_add_u32 s6, s6, 1\n s_addc_u32 s7, s7, 0");
  lost("s_cmp_eq_u32 s4, 0 ?\n s_cmp_eq_u32 s5, 0\n s_cselect_b32 s6, 1, 2");
  lost("v_cmpx_eq_u32 vcc, 0, v0\n v_add_co_u32 v1, vcc, 1, v0\n v_cndmask_b32 v2, v0, v1, vcc");
}

TEST(LostResult, ABranchOnAnotherFlag) {
  lost("v_cmp_eq_u32 vcc, 0, v0\n s_cbranch_execz 1f !\n s_nop 0\n1:");
  lost("s_cmp_eq_u32 s4, 0\n s_cbranch_vccnz 1f !\n s_nop 0\n1:");
  lost("v_cmp_eq_u32 vcc, 0, v0\n s_cbranch_scc1 1f\n v_cndmask_b32 v2, v0, v1, vcc\n1:");
}

TEST(LostResult, ACarryFromAnotherInstruction) {
  lost("s_add_u32 s4, s4, s8\n s_lshl_b32 s9, s9, 2 !\n s_addc_u32 s5, s5, 0");
  lost("s_sub_u32 s4, s4, s8\n s_cmp_eq_u32 s9, 0 !\n s_subb_u32 s5, s5, 0");
  lost("s_add_u32 s4, s4, s8\n s_add_u32 s10, s10, 1 !\n s_addc_u32 s5, s5, 0");
  lost("v_add_co_u32 v2, vcc, v2, v0\n v_cmp_eq_u32 vcc, 0, v0 !\n v_addc_co_u32 v3, vcc, 0, v3, vcc\n"
       "global_store_dword v[2:3], v0, off");
  lost("s_lshl_b32 s4, s4, 1\n s_addc_u32 s5, s5, 0 !\n global_store_dword v0, v0, s[4:5]");
}

TEST(LostResult, ALowHalfThatGivesNoCarry) {
  lost("s_add_i32 s4, s4, s8\n s_addc_u32 s5, s5, 0 !");
  lost("s_sub_u32 s4, s4, s8\n s_addc_u32 s5, s5, 0 !");
  lost("v_add_u32 v2, v2, v0\n v_addc_co_u32 v3, vcc, 0, v3, vcc !\n global_store_dword v[2:3], v0, off");
  lost("v_add_co_u32 v2, s[4:5], v2, v6\n v_addc_co_u32 v3, vcc, v3, v7, vcc !");
}

TEST(LostResult, AnyBitMayBeAddedAsACarry) {
  lost("s_add_u32 s4, s4, s8\n s_addc_u32 s5, s5, 0\n s_add_u32 s11, s11, s8\n s_addc_u32 s5, s5, 0");
  lost("s_addc_u32 s4, s4, 0\n s_lshr_b32 s5, s9, 4\n s_and_b32 s10, 15, s9\n s_addc_u32 s5, s5, 0");
  lost("v_add_co_u32 v5, vcc, v6, v5\n v_sub_co_u32 v6, vcc, s7, v5\n v_sub_co_u32 v4, vcc, s6, v4\n "
       "v_subb_co_u32 v6, s[4:5], v6, v7, vcc");
  lost("s_cmp_eq_u32 s9, 0\n s_addc_u32 s5, s5, 0");
  lost("v_add_u32 v2, v2, v0\n v_cmp_eq_u32 vcc, 0, v0\n v_addc_co_u32 v3, vcc, 0, v3, vcc");
  lost("s_add_u32 s4, s4, s8\n s_cselect_b32 s10, 1, 0\n s_lshl_b32 s9, s9, 2\n s_cmp_lg_u32 s10, 0\n"
       "s_addc_u32 s5, s5, 0\n global_store_dword v0, v0, s[4:5]");
  lost("s_add_u32 s4, s4, s8\n s_addc_u32 s5, s5, s9\n s_addc_u32 s6, s6, s10\n s_addc_u32 s7, s7, s11");
}

TEST(LostResult, ALoadOverwrittenUnread) {
  lost("ds_read_b64 v[2:3], v0 ?\n ds_read_b64 v[2:3], v0 offset:8\n ds_write_b64 v0, v[2:3]");
  lost("global_load_dword v2, v0, s[0:1] !\n s_waitcnt vmcnt(0)\n v_lshlrev_b32 v2, 2, v0");
  lost("global_load_dword v2, v0, s[0:1] sc0 sc1 ?\n s_waitcnt vmcnt(0)\n v_lshlrev_b32 v2, 2, v0");
  lost("global_load_d16_b16 v2, v0, s[0:1]\n global_load_d16_hi_b16 v2, v0, s[0:1]", "gfx1100");
  lost("s_getpc_b64 s[4:5]\n buffer_load_dword v2, v0, s[4:7], 0 offen ?\n s_waitcnt vmcnt(0)\n v_mov_b32 "
       "v2, 0");
  // Only the lanes that are on are overwritten.
  lost("global_load_dword v2, v0, s[0:1]\n v_cmpx_eq_u32 vcc, 0, v0\n v_mov_b32 v2, 0");
  lost("global_load_dwordx2 v[2:3], v0, s[0:1]\n v_mov_b32 v2, 0");
  lost("global_load_dword v2, v0, s[0:1]\n s_cbranch_scc1 1f\n v_mov_b32 v2, 0\n1: ds_write_b32 v0, v2");
  lost("global_load_short_d16 v2, v0, s[0:1]\n global_load_short_d16_hi v2, v0, s[0:1]");
  lost("global_atomic_add v2, v0, v1, s[0:1] sc0\n v_mov_b32 v2, 0");
}

TEST(LostResult, OnlyAPointersLowHalfAdvancedIsInformation) {
  lost("1: global_store_dword v0, v0, s[0:1]\n s_add_u32 s0, s0, 64 ?\n s_cbranch_execnz 1b");
  lost("1: global_store_dword v0, v0, s[0:1]\n s_add_u32 s0, s0, 64\n s_addc_u32 s1, s1, 0\n "
       "s_cbranch_execnz 1b");
  lost("v_add_u32 v0, 4, v0\n global_store_dword v0, v0, s[0:1]");
}

constexpr std::string_view If = "v_cmp_eq_u32 vcc, 0, v0\n s_and_saveexec_b64 s[4:5], vcc\n";

TEST(ExecMask, WorkWhileNoLaneIsActive) {
  exec("s_mov_b64 exec, 0\n v_mov_b32 v1, 0 !\n v_mov_b32 v2, 0");
  exec("s_xor_b32 exec_lo, exec_lo, exec_lo\n ds_store_b32 v0, v0 !", "gfx1100");
  exec("1: v_cmp_eq_u32 vcc, 0, v0\n s_andn2_b64 exec, exec, vcc\n s_cbranch_execnz 1b\n scratch_store_dword "
       "off, v0, off !");
  exec("1: v_cmpx_eq_u32 vcc, 0, v0\n s_cbranch_execz 2f\n v_add_u32 v0, 1, v0\n s_branch 1b\n2: v_mov_b32 "
       "v1, 0 !");
  exec(concat(If, "s_cbranch_execnz 1f\n v_mov_b32 v1, 0 !\n1: s_or_b64 exec, exec, s[4:5]"));
}

TEST(ExecMask, WhatNeedsNoLaneOrMayHaveOne) {
  exec("s_mov_b64 exec, 0\n v_writelane_b32 v1, s0, 0\n v_readlane_b32 s4, v1, 0\n s_load_dword s5, s[0:1], "
       "0");
  exec("s_mov_b32 exec_lo, 0\n v_mov_b32 v1, 0");
  exec("s_mov_b64 exec, 0\n s_mov_b32 exec_hi, 1\n v_mov_b32 v1, 0");
  exec(concat(If, "s_cbranch_execz 1f\n v_mov_b32 v1, 0\n1: v_mov_b32 v1, 1\n s_or_b64 exec, exec, s[4:5]"));
  // A branch that is always taken.
  exec(concat(If, "s_or_b64 exec, exec, s[4:5]\n s_cbranch_execnz 1f\n v_mov_b32 v1, 0\n1:"));
}

TEST(ExecMask, ASpillAheadOfTheRestore) {
  const auto join = [](std::string_view before, std::string_view after) {
    exec(concat(If, "s_cbranch_execz 1f\n v_mov_b32 v1, 0\n1:\n", before, "\n s_or_b64 exec, exec, s[4:5]\n",
                after));
  };
  join("scratch_store_dword off, v0, off !", "scratch_load_dword v0, off, off");
  join("", "scratch_store_dword off, v0, off\n scratch_load_dword v0, off, off");
  join("v_accvgpr_write_b32 a0, v0 !", "v_accvgpr_read_b32 v0, a0");
  join("v_mov_b32 v0, v1", "ds_write_b32 v0, v0");
}

TEST(ExecMask, ARestoreFromWhatIsNoMask) {
  exec(concat(If, "s_or_b64 exec, exec, s[0:1] !"));
  exec(concat("s_load_dwordx2 s[6:7], s[0:1], 0\n", If, "s_mov_b64 exec, s[6:7] !"));
  exec(concat(If, "s_load_dword s5, s[0:1], 0\n s_mov_b64 exec, s[4:5] !"));
  exec(concat(If, "v_cmp_eq_u32 s[4:5], 1, v0\n s_or_b64 exec, exec, s[4:5] !"));
  exec(concat(If, "s_or_b64 exec, exec, vcc !"));
  exec(concat(If, "s_and_b64 exec, exec, s[4:5] !"));
  exec(concat(If, If, "s_or_b64 exec, exec, s[4:5]\n s_or_b64 exec, exec, s[4:5] !"));
}

TEST(ExecMask, MasksMayBePassedBuiltAndKeptInLanes) {
  exec("s_load_dwordx2 s[6:7], s[0:1], 0\n s_mov_b64 exec, s[6:7]");
  exec(concat("s_load_dword s6, s[0:1], 0\n", If, "s_bfm_b64 s[6:7], s6, 0\n s_or_b64 exec, exec, s[6:7]"));
  exec(concat(If, "v_writelane_b32 v1, s4, 0\n s_load_dword s4, s[0:1], 0\n v_readlane_b32 s4, v1, 0\n"
                  "s_or_b64 exec, exec, s[4:5]"));
  exec(concat(If, If, "s_or_b64 exec, exec, s[4:5]"));
}

TEST(ExecMask, AFunctionGivesItBack) {
  const auto callee = [](std::string_view text) {
    checkOnly("exec-mask", function("f", text), on("gfx942"));
  };
  callee(concat(If, "s_setpc_b64 s[30:31] !"));
  callee("s_mov_b64 exec, -1\n s_setpc_b64 s[30:31] !");
  callee(concat(If, "s_cbranch_scc1 1f\n s_or_b64 exec, exec, s[4:5]\n1: s_setpc_b64 s[30:31] !"));
  callee(
      concat(If, "s_and_saveexec_b64 s[6:7], s[8:9]\n s_or_b64 exec, exec, s[6:7]\n s_setpc_b64 s[30:31] !"));
  callee(concat(If, "s_or_b64 exec, exec, s[4:5]\n s_setpc_b64 s[30:31]"));
  callee(
      "s_mov_b64 s[4:5], exec\n s_wqm_b64 exec, exec\n s_and_b64 exec, exec, s[4:5]\n s_setpc_b64 s[30:31]");
  callee(concat(If, "s_xor_b64 s[4:5], exec, s[4:5]\n s_andn2_saveexec_b64 s[4:5], s[4:5]\n s_or_b64 exec, "
                    "exec, s[4:5]\n s_setpc_b64 s[30:31]"));
  // No path takes only one of two branches on one condition.
  callee(
      concat("s_cmp_eq_u32 s8, 0\n s_cbranch_scc1 1f\n", If,
             "1: s_cmp_eq_u32 s8, 0\n s_cbranch_scc1 2f\n s_mov_b64 exec, s[4:5]\n2: s_setpc_b64 s[30:31]"));
}

TEST(M0, IsNeededByWhatTheGpuSays) {
  EXPECT_THAT(fixed(*m0("ds_read_b32 v1, v0 !\n ds_read_b32 v2, v0", "gfx803"), "m0-unset"),
              HasSubstr("s_mov_b32 m0, -1\nds_read_b32 v1"));
  m0("ds_read_b32 v1, v0", "gfx900");
  m0("ds_swizzle_b32 v1, v0\n ds_bpermute_b32 v1, v0, v0\n s_sendmsg sendmsg(MSG_INTERRUPT)", "gfx803");
  m0("ds_add_u32 v0, v0 gds !", "gfx900");
  m0("buffer_load_dword v0, s[4:7], 0 offen lds !", "gfx942");
  m0("global_load_lds_dword v0, s[0:1] !", "gfx942");
  m0("ds_store_addtid_b32 v0 !", "gfx1100");
  m0("v_movrels_b32 v1, v2 !", "gfx1030");
  m0("v_readlane_b32 s4, v0, m0 !", "gfx900");
  m0("s_set_gpr_idx_on s2, gpr_idx(SRC0)\n v_mov_b32 v1, v2\n s_set_gpr_idx_off", "gfx900");
}

TEST(M0, OnSomePossiblePath) {
  constexpr std::string_view Maybe = "s_cmp_eq_u32 s2, 0\n s_cbranch_scc1 1f\n s_mov_b32 m0, 0\n1:";
  m0(concat(Maybe, "global_load_lds_dword v0, s[0:1] !"), "gfx942");
  m0(concat(Maybe, "s_cmp_eq_u32 s2, 0\n s_cbranch_scc1 2f\n global_load_lds_dword v0, s[0:1]\n2:"),
     "gfx942");
  m0("s_add_u32 m0, m0, 256\n global_load_lds_dword v0, s[0:1] !", "gfx942");
  m0("s_mov_b32 m0, s2\n s_add_u32 m0, m0, 256\n global_load_lds_dword v0, s[0:1]", "gfx942");
}

TEST(M0, ALimitThatCutsTheAccessOff) {
  m0("s_mov_b32 m0, 0\n ds_read_b32 v1, v0 !", "gfx803");
  m0("s_mov_b32 m0, 256\n ds_read_b32 v1, v0 offset:252\n ds_read_b32 v1, v0 offset:256 !", "gfx803");
}

TEST(M0, AcrossCalls) {
  const auto calls = [](std::string_view text, std::string_view callee) {
    checkOnly("m0-unset", kernel("gfx803", concat(trimmed(call("f")), text, "\ns_endpgm",
                                                  function("f", concat(callee, "\ns_setpc_b64 s[30:31]")))));
  };
  calls("!", "ds_read_b32 v0, v0");
  calls("\n ds_read_b32 v0, v0", "s_mov_b32 m0, -1\n ds_read_b32 v0, v0");
  calls("\n ds_read_b32 v0, v0 !", "v_mov_b32 v0, 0");
}

TEST(WaveSize, IsShownByMasksAndByInstructionsOfOneSize) {
  const auto launch = [](std::string_view text, std::string_view setting, std::string_view features = "") {
    return checkOnly(
        "wave-size-mismatch",
        kernel("gfx1100", concat(text, "\ns_endpgm"), concat(".amdhsa_wavefront_size32 ", setting)),
        on("gfx1100", "amdgcn-amd-amdhsa", features));
  };
  for (const std::string_view text :
       {"v_cmp_eq_u32 vcc_lo, 0, v0", "v_cmp_eq_u32 s4, 0, v0", "s_and_saveexec_b32 s4, s5",
        "v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0",
        "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]"}) {
    EXPECT_THAT(fixed(*launch(text, "0 !"), "wave-size-mismatch"), HasSubstr("size32 1"));
    launch(text, "1");
  }
  launch("v_cmp_eq_u32 vcc, 0, v0", "1 !", "+wavefrontsize64");
  launch("v_cmp_eq_u32 vcc, 0, v0", "0", "+wavefrontsize64");
  launch("v_readlane_b32 s4, v0, 63", "1 !");
  launch("s_and_saveexec_b64 s[4:5], vcc", "1");
  launch("v_add_nc_u32 v0, 1, v0\n v_readfirstlane_b32 s4, v0", "0");
  launch(concat("s_call_b64 s[30:31], f\n s_endpgm",
                function("f", "v_cmp_eq_u32 s4, 0, v0\n s_setpc_b64 s[30:31]")),
         "0 !");
}

} // namespace
} // namespace wavelens::testing

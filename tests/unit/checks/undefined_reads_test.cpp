// Reads of registers that hold nothing, by what they affect.
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

/// `!` at the end of a line asks for a warning there, and `?` for information.
SnapshotRef body(std::string_view code, std::string_view cpu = "gfx90a", std::string_view directives = "") {
  std::string text;
  for (const char c : code)
    text += c == '!'   ? "; expect: undefined-read"
            : c == '?' ? "; expect: undefined-read (information)"
                       : std::string(1, c);
  SCOPED_TRACE(text);
  Options options;
  options.disabledChecks = {"hazard", "missing-wait"};
  return check(kernel(cpu, text + "\ns_endpgm", directives), options);
}

TEST(UndefinedRead, WarnsOfWhatReachesMemoryAnAddressABranchOrExec) {
  const auto messageOf = [](std::string_view code) {
    return diagnosticOf(*body(code), "undefined-read").message;
  };
  EXPECT_THAT(messageOf("v_add_f32 v2, v1, v0 !\nds_write_b32 v0, v2"),
              HasSubstr("what ds_write_b32 (line 6) stores"));
  EXPECT_THAT(messageOf("v_lshlrev_b32 v2, 2, v1 !\nds_read_b32 v3, v2"),
              HasSubstr("the address of ds_read_b32"));
  EXPECT_THAT(messageOf("s_cmp_eq_u32 s9, 0 !\ns_cbranch_scc1 .L\n.L:"),
              HasSubstr("s_cbranch_scc1 (line 6) branches"));
  EXPECT_THAT(messageOf("v_cmp_eq_u32 vcc, 0, v1 !\ns_and_saveexec_b64 s[4:5], vcc"), HasSubstr("sets EXEC"));
  body("v_mov_b32 v2, v1 ?\nv_mov_b32 v2, 0\nds_write_b32 v0, v2");
}

TEST(UndefinedRead, IsReportedOnceForEachRegisterWhereItDoesHarm) {
  body("v_mov_b32 v2, v1\nv_mov_b32 v3, v1 !\nds_write_b32 v0, v3\nds_write_b32 v0, v1");
  body("v_mov_b32 v3, v1 !\nv_add_f32 v3, v3, v2 !\nds_write_b32 v0, v3");
}

TEST(UndefinedRead, NeedsEveryPathToBringIt) {
  constexpr std::string_view Skip = "s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 .L\n";
  body(concat(Skip, "v_mov_b32 v1, 0\n.L: ds_write_b32 v0, v1"));
  body(concat("v_mov_b32 v2, 0\n", Skip, "v_mov_b32 v2, v1 ?\n.L: ds_write_b32 v0, v2"));
  body(concat(Skip, "v_mov_b32 v2, v1 !\n.L: ds_write_b32 v0, v2"));
  body("v_cmp_eq_u32 vcc, 0, v0\nv_cndmask_b32 v2, v1, v0, vcc ?\nds_write_b32 v0, v2");
  body("s_set_gpr_idx_on s0, gpr_idx(DST)\nv_mov_b32 v1, 0\ns_set_gpr_idx_off\nds_write_b32 v0, v4");
}

TEST(UndefinedRead, FollowsEachWordApart) {
  const auto both = [](std::string_view line, std::string_view cpu = "gfx90a") {
    body(concat(line, "\nds_write_b32 v0, v2"), cpu);
    body(concat(line, " !\nds_write_b32 v0, v3"), cpu);
  };
  both("v_mad_u64_u32 v[2:3], null, s0, s0, v[0:1]", "gfx1030");
  both("v_lshlrev_b64 v[2:3], 2, v[0:1]");
  both("v_lshl_add_u64 v[2:3], v[0:1], 2, 0", "gfx942");
  both("v_pk_mul_f32 v[2:3], v[0:1], v[0:1]");
  both("v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v1", "gfx1100");
  body("v_pk_mul_f32 v[2:3], v[0:1], v[0:1] op_sel_hi:[0,0]\nds_write_b64 v0, v[2:3]");
  body("v_lshlrev_b64 v[2:3], 32, v[0:1]\nds_write_b64 v0, v[2:3]");
  body("s_bfe_i64 s[4:5], s[0:1], 0x100000\nv_mov_b32 v1, s5\nds_write_b32 v0, v1");
  body("v_xor_b32 v1, v1, v1\nv_and_b32 v2, 0, v2\nds_write_b32 v1, v2");
  body("s_andn2_b64 s[4:5], s[4:5], exec\ns_and_saveexec_b64 s[6:7], s[4:5]");
}

TEST(UndefinedRead, FollowsSpills) {
  body("v_writelane_b32 v2, s0, 0\nv_writelane_b32 v2, s1, 1\nv_readlane_b32 s4, v2, 0\nv_readlane_b32 s5, "
       "v2, 1\ns_mov_b32 exec_lo, s4");
  body("v_writelane_b32 v2, s1, 1 !\nv_accvgpr_write_b32 a0, v2\nv_accvgpr_read_b32 v3, a0\nv_readlane_b32 "
       "s5, v3, 1\ns_mov_b32 exec_lo, s5");
  for (const bool isUsed : {false, true})
    body(concat("scratch_store_dwordx2 off, v[0:1], off", isUsed ? " !" : "",
                "\nscratch_load_dwordx2 v[2:3], off, off\nds_write_b32 v0, ", isUsed ? "v3" : "v2"),
         "gfx942", flatScratch(8));
}

TEST(UndefinedRead, FindsWhatOnlyTheLoopWrites) {
  const auto loop = [](std::string_view before, std::string_view trip, std::string_view after) {
    return body(concat(before, "\nv_lshlrev_b32 v0, 2, v0\n.Ltrip:\n", trip,
                       "\ns_add_u32 s0, s0, 1\ns_cmp_lg_u32 s0, 9\ns_cbranch_scc1 .Ltrip\n", after));
  };
  EXPECT_THAT(
      diagnosticOf(*loop("", "v_add_f32 v1, v1, v0 !", "ds_write_b32 v0, v1"), "undefined-read").message,
      HasSubstr("first trip"));
  loop("v_mov_b32 v1, 0", "v_add_f32 v1, v1, v0", "ds_write_b32 v0, v1");
  loop("v_mov_b32 v1, 0", "v_add_f32 v1, v1, v2 !\nds_read_b32 v2, v0", "ds_write_b32 v0, v1");
  // A pipeline may never use what its first trip puts in LDS.
  loop("", "ds_write_b32 v0, v2 ?\nds_read_b32 v2, v0", "");
  // The first trip may skip the read, and the last one may not be the first.
  loop("", "s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 .L\nds_write_b32 v0, v2\n.L: ds_read_b32 v2, v0", "");
  loop("", "v_mov_b32 v1, v2 ?\nds_read_b32 v2, v0", "ds_write_b32 v0, v1");
}

} // namespace
} // namespace wavelens::testing

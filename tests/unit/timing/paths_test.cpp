// Loops, and branches that depend on each other.
#include "unit/timing/snippets.h"

#include <random>

namespace wavelens::testing {
namespace {

constexpr std::string_view Expect = " ; expect: missing-wait";

TEST(TimingPaths, APipelinedLoopCountsAcrossItsBackEdge) {
  const auto body = [](unsigned count, std::string_view expectation) {
    return concat(R"(ds_read_b32 v1, v0
      s_waitcnt lgkmcnt(0)
    .Lloop:
      ds_read_b32 v2, v0
      s_waitcnt lgkmcnt()",
                  count, R"()
      v_not_b32 v3, v1)",
                  expectation, R"(
      ds_read_b32 v1, v0
      s_waitcnt lgkmcnt(1)
      v_not_b32 v3, v2
      s_cbranch_vccnz .Lloop)");
  };
  checkTiming("gfx900", body(1, ""));
  checkTiming("gfx900", body(2, Expect));
}

TEST(TimingPaths, ThePathWithFewestLaterLoadsDecides) {
  checkTiming("gfx900", R"(ds_read_b32 v1, v0
    s_cbranch_scc1 .Lskip
    ds_read_b32 v2, v0
  .Lskip:
    s_waitcnt lgkmcnt(1)
    v_not_b32 v3, v1 ; expect: missing-wait)");
}

/// Loads unless `skipsLoad` sets SCC, and then waits unless `skipsWait` does.
void checkBranches(std::string_view skipsLoad, std::string_view skipsWait, std::string_view expectation) {
  checkTiming("gfx900",
              concat(skipsLoad, "\ns_cbranch_scc1 .Lloaded\nds_read_b32 v1, v0\n.Lloaded:\n", skipsWait,
                     "\ns_cbranch_scc1 .Lwaited\ns_waitcnt lgkmcnt(0)\n.Lwaited:\nv_not_b32 v2, v1",
                     expectation));
}

TEST(TimingPaths, ConditionsThatAgreeAreQuiet) {
  checkBranches("s_cmp_eq_u32 s0, 0", "", "");
  checkBranches("s_cmp_eq_u32 s0, s1", "s_cmp_eq_i32 s0, s1", "");
  checkBranches("s_cmp_lt_u32 s0, 5", "s_cmpk_eq_u32 s0, 3", "");
  checkBranches("s_cmp_le_i32 s0, 0", "s_sub_u32 s0, s0, 1\ns_cmp_eq_i32 s0, -1", "");
  checkBranches("s_bitcmp1_b32 s0, 3", "s_and_b32 s1, s0, 8", "");
  checkBranches("s_cmp_lt_u32 s0, 32", "s_lshr_b32 s1, s0, 5\ns_cmp_eq_u32 s1, 0", "");
  checkBranches("s_cmp_gt_u32 s0, s1\ns_cselect_b32 s2, 7, 0", "s_mov_b32 s0, s9\ns_cmp_eq_u32 s2, 7", "");
  checkBranches("s_mul_i32 s2, s0, s1\ns_cmp_eq_u32 s2, 0", "s_mul_i32 s3, s0, s1\ns_cmp_eq_u32 s3, 0", "");
}

TEST(TimingPaths, ConditionsThatMayDifferWarn) {
  checkBranches("s_cmp_eq_u32 s0, 0", "s_cmp_eq_u32 s1, 0", Expect);
  checkBranches("s_cmp_eq_u32 s0, 0", "s_mov_b32 s0, s9\ns_cmp_eq_u32 s0, 0", Expect);
  checkBranches("s_cmp_lt_u32 s0, 5", "s_cmp_lt_u32 s0, 6", Expect);
  checkBranches("s_cmp_lt_u32 s0, 5", "s_cmp_lt_i32 s0, 5", Expect);
  checkBranches("s_bitcmp1_b32 s0, 3", "s_bitcmp1_b32 s0, 2", Expect);
}

TEST(TimingPaths, AConditionKeptAsALaneMask) {
  checkTiming("gfx900", R"(s_cmp_eq_u32 s0, 0
    s_cselect_b64 s[2:3], -1, 0
    s_cbranch_scc1 .Lloaded
    ds_read_b32 v1, v0
  .Lloaded:
    s_and_b64 vcc, exec, s[2:3]
    s_cbranch_vccnz .Lwaited
    s_waitcnt lgkmcnt(0)
  .Lwaited:
    v_not_b32 v2, v1)");
}

TEST(TimingPaths, TheLastTripOfALoopLoadsNothing) {
  const auto body = [](unsigned lastTrip, std::string_view expectation) {
    return concat(R"(.Lloop:
      s_waitcnt lgkmcnt(0)
      s_cmp_eq_u32 s0, )",
                  lastTrip, R"(
      s_cbranch_scc1 .Lnext
      ds_read_b32 v1, v0
    .Lnext:
      s_sub_u32 s0, s0, 1
      s_cmp_lg_u32 s0, 0
      s_cbranch_scc1 .Lloop
      v_not_b32 v2, v1)",
                  expectation);
  };
  checkTiming("gfx900", body(1, ""));
  checkTiming("gfx900", body(2, Expect));
}

TEST(TimingPaths, NoLaneIsHarmedWhileExecIsZero) {
  const std::string skip = "ds_read_b32 v1, v0\ns_cbranch_execz .Lskip\ns_waitcnt lgkmcnt(0)\n.Lskip:\n";
  checkTiming("gfx900", skip + "v_not_b32 v2, v1");
  checkTiming("gfx900", concat(skip, "s_or_b64 exec, exec, s[0:1]\nv_not_b32 v2, v1", Expect));
}

TEST(TimingPaths, EndsInALoopThatOnlyAnUnknownJumpEnters) {
  check("k: ; expect: incomplete (information)\n"
        "s_load_dwordx2 s[4:5], s[0:1], 0\ns_waitcnt lgkmcnt(0)\ns_getpc_b64 s[2:3]\ns_add_u32 s2, s2, s4\n"
        "s_addc_u32 s3, s3, 0\ns_setpc_b64 s[2:3]\n.Lforever:\nds_read_b32 v1, v0\ns_branch .Lforever",
        onGpu("gfx900"));
}

TEST(TimingPaths, EveryLoopOfAThousandIsReported) {
  std::string body;
  for (unsigned i = 0; i < 1000; ++i)
    body += concat(".L", i, ": v_not_b32 v3, v1", Expect,
                   "\nds_read_b32 v1, v0\nv_readfirstlane_b32 s9, v3\ns_cmp_eq_u32 s9, s8\ns_cbranch_scc1 .L",
                   i, "\ns_waitcnt lgkmcnt(0)\n");
  checkTiming("gfx900", body);
}

TEST(TimingPaths, UnrelatedBranchesDoNotHideACorrelation) {
  std::string between;
  for (unsigned i = 1; i < 40; ++i)
    between += concat("s_cmp_eq_u32 s", i, ", 0\ns_cbranch_scc1 .L", i, "\ns_nop 0\n.L", i, ":\n");
  checkBranches("s_cmp_eq_u32 s0, 0", between + "s_cmp_eq_u32 s0, 0", "");
  checkBranches("s_cmp_eq_u32 s0, 0", between + "s_cmp_eq_u32 s0, 1", Expect);
}

/// A comparison of s0 with a small number, as text and as something that can be run.
struct Comparison {
  unsigned relation;
  bool isSigned;
  int bound;

  std::string text() const {
    constexpr std::array Names{"eq", "lg", "lt", "le", "gt", "ge"};
    return concat("s_cmp_", Names[relation], isSigned ? "_i32" : "_u32", " s0, ", bound);
  }
  bool holds(std::uint32_t value) const {
    const std::uint32_t bias = isSigned ? 1U << 31 : 0, a = value ^ bias,
                        b = static_cast<std::uint32_t>(bound) ^ bias;
    return std::array{a == b, a != b, (a < b), a <= b, (a > b), a >= b}[relation];
  }
};

TEST(TimingPaths, WarnsJustWhenSomeValueTakesTheFaultyPath) {
  std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto small = [&] { return static_cast<int>(random() % 7) - 3; };
  const auto comparison = [&] {
    return Comparison{static_cast<unsigned>(random() % 6), random() % 2 == 0, small()};
  };
  for (int run = 0; run < 100; ++run) {
    const Comparison first = comparison(), second = comparison();
    const int step = small();
    bool isFaulty = false;
    for (const std::uint32_t middle : {0U, 1U << 31})
      for (std::uint32_t value = middle - 10; value != middle + 10; ++value)
        isFaulty |= !first.holds(value) && second.holds(value + step);
    checkBranches(first.text(), concat("s_add_u32 s0, s0, ", step, '\n', second.text()),
                  isFaulty ? Expect : "");
  }
}

TEST(TimingPaths, FollowAFlagThroughAVgpr) {
  const auto body = [](std::string_view branch, std::string_view expectation) {
    return concat(R"(s_mov_b64 s[8:9], -1
      s_cbranch_scc1 .Ljoin
      global_load_dword v3, v0, s[4:5]
      s_mov_b64 s[8:9], 0
    .Ljoin:
      v_cndmask_b32_e64 v2, 0, 1, s[8:9]
      v_cmp_ne_u32_e64 s[8:9], v2, 1
      s_and_b64 vcc, exec, s[8:9]
      )",
                  branch, " .Lend\nv_mov_b32 v3, 0", expectation, "\n.Lend:");
  };
  checkTiming("gfx908", body("s_cbranch_vccnz", ""));
  checkTiming("gfx908", body("s_cbranch_vccz", Expect));
}

TEST(TimingPaths, EachOfManyGuardedUsesIsFoundOrOwnedUpTo) {
  for (const int count : {60, 100}) {
    std::string loads, uses;
    for (int i = 0; i < count; ++i) {
      const std::string guard = concat("s_cmp_eq_u32 s2, ", i, "\ns_cbranch_scc1 1f\n");
      loads += concat(guard, "global_load_dword v", i + 1, ", v0, s[0:1]\n1:\n");
      uses += concat(guard, "v_mov_b32 v250, v", i + 1, "\n1:\n");
    }
    // The counter holds only 63 loads, so the oldest are complete.
    const SnapshotRef snapshot = snapshotOf(inFunction(loads + uses), onGpu("gfx906"));
    EXPECT_GE(std::ranges::count(snapshot->diagnostics, "missing-wait", &Diagnostic::code),
              std::min(count, 63));
    EXPECT_EQ(std::ranges::count(snapshot->diagnostics, "incomplete", &Diagnostic::code), count > 63 ? 1 : 0);
  }
}

TEST(TimingPaths, AnEpiloguePickedByTheCountsParityIsNotJudged) {
  check(R"(k: s_mov_b32 s4, 0 ; expect: incomplete (information)
    .Ltrip: s_waitcnt 0
      ds_read_b32 v1, v0
      s_add_u32 s4, s4, 1
      s_cmp_lt_u32 s4, s5
      s_cbranch_scc0 .Ldone
      s_waitcnt 0
      ds_read_b32 v2, v0
      s_add_u32 s4, s4, 1
      s_cmp_lt_u32 s4, s5
      s_cbranch_scc1 .Ltrip
    .Ldone: s_bitcmp1_b32 s5, 0
      s_cbranch_scc1 .Lodd
      v_not_b32 v3, v1
    .Lodd: s_endpgm)",
        onGpu("gfx900"));
}

} // namespace
} // namespace wavelens::testing

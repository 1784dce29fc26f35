// Loops in loops, their trips, and the way that counts through branches.
#include "cycles/words.h"
#include "support/cancellation.h"
#include "unit/cycles/loops.h"

#include <gmock/gmock.h>

#include <random>

namespace wavelens::testing {
namespace {

using cycles::Kind;

constexpr std::string_view Add = "v_add_f32 v8, v4, v5\n";

std::optional<std::uint64_t> tripsOf(std::string_view before, std::string_view body) {
  return Estimated("gfx942", concat(before, '\n', looped(body))).loops().at(0).trips;
}

TEST(Trips, ComeFromConstants) {
  EXPECT_EQ(tripsOf("s_mov_b32 s4, 2", "s_sub_u32 s4, s4, 1\ns_cmp_lg_u32 s4, 0"), 2);
  EXPECT_EQ(tripsOf("s_mov_b32 s4, 1000000", "s_sub_u32 s4, s4, 1\ns_cmp_lg_u32 s4, 0"), 1000000);
  EXPECT_EQ(tripsOf("s_mov_b32 s4, 0", "s_add_i32 s4, s4, 3\ns_cmpk_lt_i32 s4, 1000"), 334);
  EXPECT_EQ(tripsOf("s_mov_b32 s4, 0", "s_addk_i32 s4, -64\ns_cmpk_gt_i32 s4, -8192"), 128);
  EXPECT_EQ(tripsOf("s_movk_i32 s4, 128", "s_lshr_b32 s4, s4, 1"), 8);
  EXPECT_EQ(tripsOf("s_mov_b32 s4, 0\ns_movk_i32 s5, 500", "s_add_u32 s4, s4, 1\ns_cmp_le_u32 s4, s5"), 501);
}

TEST(Trips, AreUnknownOtherwise) {
  const std::string count = "s_sub_u32 s4, s4, 1\ns_cmp_lg_u32 s4, 0";
  EXPECT_EQ(tripsOf("", count), std::nullopt);
  // It steps over its end.
  EXPECT_EQ(tripsOf("s_movk_i32 s4, 101", "s_sub_u32 s4, s4, 2\ns_cmp_lg_u32 s4, 0"), std::nullopt);
  // Some trips take a second step.
  EXPECT_EQ(tripsOf("s_movk_i32 s4, 100", "s_cbranch_vccz 1f\ns_sub_u32 s4, s4, 1\n1:\n" + count),
            std::nullopt);
  EXPECT_EQ(Estimated("gfx942", "s_movk_i32 s4, 100\n" + looped("s_cbranch_vccz 1f\n" + count) + "\n1:")
                .loops()
                .at(0)
                .trips,
            std::nullopt);
}

TEST(Trips, OfALoopThatTestsFirst) {
  const Estimated loop("gfx942", concat("s_mov_b32 s4, 0\n1: s_cmp_ge_u32 s4, 50\ns_cbranch_scc1 2f\n",
                                        times(8, Add), "s_add_u32 s4, s4, 1\ns_branch 1b\n2:"));
  EXPECT_EQ(loop.loops().at(0).trips, 50);
}

std::string counting(std::string_view reg, std::string_view trips, std::string_view body) {
  return concat("s_mov_b32 ", reg, ", ", trips, "\n.L", reg, ":\n", body, "s_sub_u32 ", reg, ", ", reg,
                ", 1\ns_cmp_lg_u32 ", reg, ", 0\ns_cbranch_scc1 .L", reg, '\n');
}

TEST(InnerLoops, CountByTheirTrips) {
  const Estimated nest("gfx942", counting("s4", "s0", counting("s5", "10", counting("s6", "100", Add))));
  ASSERT_EQ(nest.loops().size(), 3);
  EXPECT_EQ(nest.time(2).cycles, 36);
  // The last trip does not take its branch.
  EXPECT_EQ(nest.time(1).cycles, 4 + 100 * 36 - 16 + 32);
  EXPECT_NEAR(nest.time(0).cycles, 10 * nest.time(1).cycles, 40);
  EXPECT_EQ(nest.loops()[0].mix[Kind::Valu], 1000);
  EXPECT_EQ(std::pair(nest.loops()[2].outer, nest.loops()[2].depth), std::pair(1U, 3U));
  EXPECT_FALSE(nest.loops()[0].caveats.leavesOutTime());
  EXPECT_TRUE(cycles::profileOf(nest.function()).caveats.hasOpenLoop);
}

TEST(InnerLoops, CountOnceWithoutANumberAndSaySo) {
  const Estimated nest("gfx942", counting("s4", "8", counting("s5", "s0", Add)));
  EXPECT_EQ(nest.loops()[0].mix[Kind::Valu], 1);
  EXPECT_THAT(cycles::summaryOf(nest.loops()[0]), ::testing::HasSubstr("or more"));
}

TEST(InnerLoops, CoverALoadOfTheOuterOne) {
  const auto around = [](std::string_view trips) {
    return Estimated("gfx942", counting("s4", "s0",
                                        concat("global_load_dword v1, v0, s[0:1]\n",
                                               counting("s5", trips, Add), "s_waitcnt vmcnt(0)\n")));
  };
  EXPECT_EQ(around("2").time().bound, cycles::Unit::Memory);
  const Estimated covered = around("100");
  EXPECT_FALSE(cycles::profileOf(covered.function()).stallAt(covered.find("s_waitcnt")));
}

TEST(InnerLoops, MayBeVeryDeep) {
  std::string code;
  constexpr unsigned Depth = 300;
  for (unsigned i = 0; i < Depth; ++i)
    code += concat("s_movk_i32 s", i % 90, ", 1000\n.L", i, ":\n");
  for (unsigned i = Depth; i-- > 0;)
    code += concat("s_sub_u32 s", i % 90, ", s", i % 90, ", 1\ns_cmp_lg_u32 s", i % 90,
                   ", 0\ns_cbranch_scc1 .L", i, '\n');
  const Estimated nest("gfx942", code);
  ASSERT_EQ(nest.loops().size(), Depth);
  EXPECT_TRUE(nest.loops()[0].caveats.hasOpenLoop);
  EXPECT_GT(nest.time(0).cycles, nest.time(1).cycles);
}

TEST(Branches, CountByTheCostliestWay) {
  const Estimated choice("gfx942", looped(concat("s_cbranch_vccz 1f\n", times(2, Add),
                                                 "s_nop 3\ns_branch 2f\n1:\n", times(30, Add), "2:")));
  EXPECT_EQ(choice.time().cycles, 20 + 120 + 20);
  EXPECT_TRUE(choice.loops()[0].caveats.hasOtherWays);
  // The other way has its figures too.
  EXPECT_EQ(cycles::profileOf(choice.function()).stallAt(choice.find("s_nop"))->cycles, 16);
}

TEST(Branches, DoNotSkipAPrefetch) {
  const Estimated guarded(
      "gfx942", looped("s_cbranch_vccz 1f\nglobal_load_dword v1, v0, s[0:1]\n1: s_waitcnt vmcnt(0)"));
  EXPECT_EQ(guarded.time().bound, cycles::Unit::Memory);
}

TEST(Blocks, OutsideLoopsHaveCyclesToo) {
  const Estimated plain("gfx942",
                        concat("s_load_dword s4, s[0:1], 0\ns_waitcnt lgkmcnt(0)\n", times(5, Add)));
  const cycles::Profile& profile = cycles::profileOf(plain.function());
  EXPECT_TRUE(plain.loops().empty());
  EXPECT_EQ(std::tuple(profile.cycles, profile.blocks.at(0).cycles, profile.blocks[0].stallCycles),
            std::tuple(48, 48, 16));
}

TEST(Estimates, SayWhatTheyLeaveOut) {
  EXPECT_TRUE(Estimated("gfx942", looped("s_swappc_b64 s[30:31], s[4:5]")).loops().at(0).caveats.hasCalls);
  EXPECT_TRUE(Estimated("gfx942", looped("v_nonsense v0")).loops().at(0).caveats.hasUnreadCode);
}

TEST(Estimates, CanBeCancelled) {
  const Estimated loop("gfx942", looped(Add));
  const Cancellation work;
  work.cancel();
  {
    const CancellationScope scope(&work);
    EXPECT_THROW(loop.loops(), Cancelled);
  }
  EXPECT_EQ(loop.time().cycles, 24);
}

TEST(Estimates, AddUpOnAnyFlowGraph) {
  const std::string_view lines[]{"v_add_f32 v8, v8, v5",
                                 "v_exp_f32 v4, v8",
                                 "global_load_dword v1, v0, s[0:1]",
                                 "ds_read_b32 v2, v0",
                                 "s_waitcnt vmcnt(1)",
                                 "s_waitcnt lgkmcnt(0)",
                                 "s_barrier",
                                 "s_nop 2",
                                 "s_cmp_lg_u32 s4, s5"};
  std::mt19937 random(17); // NOLINT(bugprone-random-generator-seed): the same cases on each run
  for (unsigned round = 0; round < 40; ++round) {
    constexpr unsigned Blocks = 8;
    std::string code;
    for (unsigned block = 0; block < Blocks; ++block) {
      code += concat(".L", block, ":\n");
      for (unsigned count = random() % 5; count > 0; --count)
        code += concat(lines[random() % std::size(lines)], '\n');
      code += concat("s_cbranch_execz .L", random() % Blocks, "\ns_or_b32 exec_lo, s2, s3\n");
    }
    SCOPED_TRACE(code);
    const Estimated any(round % 2 == 0 ? "gfx942" : "gfx1100", code);
    const cycles::Profile& profile = cycles::profileOf(any.function());
    for (cycles::LoopIndex loop = 0; loop < any.loops().size(); ++loop) {
      double inBlocks = 0;
      for (const cycles::BlockTime& block : profile.blocks)
        inBlocks += block.loop == loop && block.isOnWay ? block.cycles : 0;
      const bool isInnermost = std::ranges::count(any.loops(), loop, &cycles::Loop::outer) == 0;
      EXPECT_NEAR(isInnermost ? inBlocks : std::max(inBlocks, any.time(loop).cycles), any.time(loop).cycles,
                  0.01);
      EXPECT_LT(any.time(loop).stallCycles, any.time(loop).cycles);
      EXPECT_FALSE(cycles::timelineOf(any.function(), loop).events.empty());
    }
  }
}

} // namespace
} // namespace wavelens::testing

// The time that one wave takes over instructions, by the rules of docs/speed.md.
#include "unit/cycles/loops.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using cycles::Cause;
using cycles::Unit;

constexpr int CdnaBranch = 20;
constexpr int RdnaBranch = 27;
constexpr std::string_view Mfma = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]\n";
constexpr std::string_view Add = "v_add_f32 v8, v4, v5\n";
constexpr std::string_view Load = "global_load_dword v1, v0, s[0:1]\n";

double cyclesOf(std::string_view cpu, std::string_view body, std::string_view features = "") {
  return Estimated(cpu, looped(body), features).time().cycles;
}

/// What each further repetition of these lines costs.
double rateOf(std::string_view cpu, std::string_view lines, std::string_view features = "") {
  return (cyclesOf(cpu, times(96, lines), features) - cyclesOf(cpu, times(64, lines), features)) / 32;
}

TEST(Cycles, OfPlainInstructions) {
  EXPECT_EQ(cyclesOf("gfx942", times(10, Add)), 40 + CdnaBranch);
  EXPECT_EQ(cyclesOf("gfx1100", times(10, Add)), 10 + RdnaBranch);
  EXPECT_EQ(rateOf("gfx1100", Add, "+wavefrontsize64"), 2);
  EXPECT_EQ(rateOf("gfx1201", "v_dual_mul_f32 v8, v4, v5 :: v_dual_mul_f32 v9, v6, v7"), 1);
  EXPECT_EQ(rateOf("gfx1100", "v_mul_lo_u32 v8, v4, v5"), 4);
  for (const auto& [cpu, cycles] : {std::pair("gfx90a", 16), {"gfx942", 16}, {"gfx950", 8}, {"gfx1100", 4}})
    EXPECT_EQ(rateOf(cpu, "v_exp_f32 v8, v4"), cycles) << cpu;
  // On RDNA the VALU goes on beside a transcendental.
  EXPECT_EQ(rateOf("gfx1100", concat("v_exp_f32 v9, v4\n", times(3, Add))), 4);
}

TEST(Cycles, OfWhatHidesUnderAMatrixInstruction) {
  EXPECT_EQ(rateOf("gfx942", Mfma), 16);
  EXPECT_EQ(rateOf("gfx90a", "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]"), 32);
  EXPECT_EQ(rateOf("gfx942", concat(Mfma, times(3, Add))), 16);
  EXPECT_EQ(rateOf("gfx942", concat(Mfma, times(4, Add))), 20);
  EXPECT_EQ(rateOf("gfx942", concat(Mfma, "v_exp_f32 v8, v4")), 20);
  EXPECT_EQ(rateOf("gfx942", concat(Mfma, "v_pk_add_f32 v[8:9], v[4:5], v[6:7]")), 28);
  EXPECT_EQ(rateOf("gfx942", concat("v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], a[0:7]\n", Add)), 36);
  const std::string wmma = "v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]\n";
  EXPECT_EQ(rateOf("gfx1100", wmma + "s_mov_b32 s0, 0"), 32);
  EXPECT_EQ(rateOf("gfx1100", concat(wmma, Add)), 33);
  EXPECT_EQ(rateOf("gfx1201", "v_wmma_f32_16x16x16_f16 v[24:31], v[0:3], v[16:19], v[24:31]"), 16);
}

TEST(Cycles, InWhichTheMatrixUnitWorksAreNoStall) {
  const cycles::TripTime time = Estimated("gfx942", looped(times(20, concat(Mfma, "s_nop 1")))).time();
  EXPECT_EQ(time.bound, Unit::Matrix);
  EXPECT_EQ(time.byUnit[Unit::Matrix], 320);
  EXPECT_EQ(time.stallCycles, 16);
}

TEST(Cycles, OfResultsAndDelays) {
  EXPECT_EQ(rateOf("gfx1100", "v_add_f32 v8, v8, v5"), 5);
  EXPECT_EQ(rateOf("gfx942", "v_add_f32 v8, v8, v5"), 4);
  EXPECT_EQ(rateOf("gfx942", "v_readfirstlane_b32 s0, v0\ns_mov_b32 s1, s0"), 24);
  // A delay costs nothing where it says the truth, and stalls where it does not.
  EXPECT_EQ(rateOf("gfx1100", "s_delay_alu instid0(VALU_DEP_1)\nv_add_f32 v8, v8, v5"), 5);
  EXPECT_EQ(rateOf("gfx1100", concat("s_delay_alu instid0(VALU_DEP_1)\n", Add)), 5);
  EXPECT_EQ(rateOf("gfx1100", concat("s_delay_alu instskip(NEXT) | instid1(VALU_DEP_1)\n", Add, Add)), 6);
  EXPECT_EQ(rateOf("gfx1201", concat(Add, "s_wait_alu 0xfff")), 6);
}

TEST(Cycles, OfIdlingAndBarriers) {
  EXPECT_EQ(rateOf("gfx942", "s_nop 7"), 32);
  EXPECT_EQ(rateOf("gfx1100", "s_nop 7"), 8);
  EXPECT_EQ(rateOf("gfx942", "s_sleep 2"), 132);
  EXPECT_EQ(rateOf("gfx942", "s_barrier"), 24);
  EXPECT_EQ(rateOf("gfx1201", "s_barrier_signal -1\ns_barrier_wait -1"), 25);
  EXPECT_EQ(Estimated("gfx942", looped(times(4, "s_barrier"))).time().bound, Unit::Barrier);
}

TEST(Cycles, OfALoadAreItsLatencyUnlessSomethingCoversIt) {
  const Estimated bare("gfx950", looped(concat(Load, "s_waitcnt vmcnt(0)")));
  EXPECT_EQ(bare.time().cycles, 16 + 650 + 4 + CdnaBranch);
  EXPECT_EQ(bare.time().bound, Unit::Memory);
  const cycles::InstructionStall* stall = cycles::profileOf(bare.function()).stallAt(bare.find("s_waitcnt"));
  ASSERT_TRUE(stall);
  EXPECT_EQ(std::tuple(stall->cycles, stall->cause, stall->waitsFor),
            std::tuple(662, Cause::Load, bare.find("global_load_dword")));

  // Issued a trip ahead, it is covered by the work of that trip.
  const Estimated ahead("gfx950", looped(concat("s_waitcnt vmcnt(0)\n", Load, times(200, Add))));
  EXPECT_EQ(ahead.time().cycles, 808 + CdnaBranch);
  EXPECT_EQ(ahead.time().bound, Unit::Valu);
}

TEST(Cycles, AreAMeanWhereTripsTakeTurns) {
  // Four loads are in flight at a time.
  EXPECT_NEAR(cyclesOf("gfx950", concat(Load, "s_waitcnt vmcnt(3)")), (16 + 650 + 4 + CdnaBranch) / 4.0,
              0.01);
}

TEST(Cycles, OfAccessesThatNothingWaitsFor) {
  // Eight loads of 1 KiB fill a SIMD's share of the cache.
  EXPECT_NEAR(cyclesOf("gfx950", "global_load_dwordx4 v[4:7], v9, s[0:1]"), (64 + 650) / 8.0, 1);
  EXPECT_EQ(rateOf("gfx950", "ds_read_b128 v[4:7], v9"), 16);
  EXPECT_EQ(rateOf("gfx942", "ds_read_b128 v[4:7], v9"), 32);
  EXPECT_EQ(rateOf("gfx942", "ds_read2_b32 v[4:5], v9 offset1:1"), 16);
}

TEST(Cycles, OfAFullCounter) {
  Options options = on("gfx950");
  options.launches.all.latencies["lds"] = 1500;
  const Estimated full(snapshotOf("k:\n" + looped("ds_read_b32 v1, v9"), options));
  EXPECT_NEAR(full.time().cycles, 1504 / 15.0, 1);
  EXPECT_EQ(cycles::profileOf(full.function()).stallAt(full.find("ds_read_b32"))->cause, Cause::FullCounter);
}

TEST(Cycles, GrowWithBankConflicts) {
  const auto withStride = [](int shift) {
    const std::string code = concat("; wavelens: --workgroup-size 64\nv_lshlrev_b32 v1, ", shift, ", v0\n",
                                    looped(times(32, "ds_read_b128 v[4:7], v1")), "\ns_endpgm");
    return Estimated(snapshotOf(kernel("gfx950", code, ".amdhsa_group_segment_fixed_size 65536")));
  };
  EXPECT_EQ(withStride(4).time().cycles, 32 * 16);
  EXPECT_EQ(withStride(5).time().cycles, 32 * 32);
  EXPECT_FALSE(withStride(5).loops()[0].caveats.hasUnknownBanks);
}

TEST(Cycles, WhenWavesShareTheUnits) {
  const auto shared = [](std::string_view body) {
    const std::string code = looped(concat(Load, "s_waitcnt vmcnt(0)\n", body)) + "\ns_endpgm";
    return Estimated(snapshotOf(kernel("gfx950", code))).time().shared.value();
  };
  const cycles::SharedTime busy = shared(times(20, Mfma));
  EXPECT_EQ(std::tuple(busy.waves, busy.cycles, busy.bound, busy.isSaturated, busy.matrixShare),
            std::tuple(8, 320, Unit::Matrix, true, 1));
  const cycles::SharedTime waiting = shared("");
  EXPECT_EQ(std::tuple(waiting.cycles, waiting.bound, waiting.isSaturated),
            std::tuple(690 / 8.0, Unit::Memory, false));
}

TEST(Cycles, AreLeftOutForOtherGpus) {
  for (const char* cpu : {"gfx803", "gfx908", "gfx1030", "gfx1250"}) {
    const Estimated other(cpu, looped(times(3, Add)));
    EXPECT_FALSE(other.loops().at(0).time) << cpu;
    EXPECT_EQ(other.loops()[0].mix[cycles::Kind::Valu], 3);
    EXPECT_TRUE(cycles::profileOf(other.function()).blocks.empty());
    EXPECT_TRUE(cycles::timelineOf(other.function(), 0).events.empty());
  }
}

TEST(Timeline, HasEachLoadFromItsIssueToItsWait) {
  using Type = cycles::Event::Type;
  const Estimated ahead("gfx950", looped(concat("s_waitcnt vmcnt(0)\n", Load, Mfma)));
  const cycles::Timeline timeline = cycles::timelineOf(ahead.function(), 0);
  EXPECT_EQ(timeline.cycles, 670);
  std::vector<std::tuple<Type, Unit, int, int>> bars;
  for (const cycles::Event& event : timeline.events)
    if (event.unit != Unit::Salu)
      bars.emplace_back(event.type, event.unit, event.start, event.end);
  EXPECT_EQ(bars, (decltype(bars){{Type::Flight, Unit::Memory, -28, 638},
                                  {Type::Stall, Unit::Memory, 0, 638},
                                  {Type::Work, Unit::Memory, 642, 658},
                                  {Type::Flight, Unit::Memory, 642, 1308},
                                  {Type::Work, Unit::Matrix, 646, 662}}));
}

TEST(Savings, AreWhatTheChangedTextWouldGive) {
  const auto with = [](std::string_view wait, std::string_view nop) {
    return Estimated("gfx942", looped(concat(times(8, "ds_read_b128 v[4:7], v9"), wait, '\n', times(40, Add),
                                             nop, "\ns_waitcnt lgkmcnt(0)")));
  };
  const Estimated strict = with("s_waitcnt lgkmcnt(0)", "s_nop 7");
  const auto saved = [&](const cycles::Change& change) {
    return cycles::cyclesSavedBy(strict.function(), {&change, 1}).value();
  };
  timing::Wait weaker;
  weaker.tighten(Counter::Ds, 7);
  EXPECT_GT(saved({strict.find("s_waitcnt"), weaker}), 100);
  EXPECT_EQ(saved({strict.find("s_waitcnt"), weaker}),
            strict.time().cycles - with("s_waitcnt lgkmcnt(7)", "s_nop 7").time().cycles);
  EXPECT_EQ(saved({strict.find("s_nop")}), 32);
  EXPECT_EQ(saved({.instruction = strict.find("s_nop"), .waitStates = 2}), 24);
}

} // namespace
} // namespace wavelens::testing

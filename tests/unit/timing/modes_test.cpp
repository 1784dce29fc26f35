// The waits that a wave takes over from the hardware: expert scheduling, and the replay of accesses on
// gfx1250.
#include "features/wait_hover.h"
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr std::string_view Expert = "s_setreg_imm32_b32 hwreg(26, 0, 2), 2\n";
constexpr std::string_view Replay = "s_setreg_imm32_b32 hwreg(1, 25, 1), 1\n";
constexpr std::string_view Fault = " ; expect: missing-wait\n";
constexpr std::string_view Store = "global_store_b32 v0, v1, s[4:5]\n";
constexpr std::string_view Wmma = "v_wmma_f32_16x16x32_f16 v[8:15], v[16:23], v[24:31], v[8:15]\n";

std::string messageOn(std::string_view gpu, std::string_view body) {
  return diagnosticOf(*checkTiming(gpu, body), "missing-wait").message;
}

TEST(ExpertMode, MemoryWaitsForTheValuOnlyInThatMode) {
  for (const std::string_view gpu : {"gfx1200", "gfx1250"}) {
    for (const std::string_view use :
         {"global_store_b32 v0, v1, s[4:5]", "ds_load_b32 v2, v1", "ds_load_b32 v1, v0"}) {
      EXPECT_THAT(messageOn(gpu, concat(Expert, "v_not_b32 v1, v0\nv_not_b32 v5, v6\n", use, Fault)),
                  HasSubstr("it needs s_wait_alu depctr_va_vdst(1) (in expert scheduling mode"));
      checkTiming(gpu, concat("v_not_b32 v1, v0\n", use));
    }
    checkTiming(gpu, concat(Expert, "v_not_b32 v1, v0\nv_not_b32 v2, v1"));
  }
}

TEST(ExpertMode, TheModeIsFollowedThroughTheCode) {
  const std::string pair = "v_not_b32 v1, v0\nds_load_b32 v2, v1";
  checkTiming("gfx1200", concat("s_mov_b32 s9, 2\ns_setreg_b32 hwreg(26, 0, 2), s9\n", pair, Fault));
  checkTiming("gfx1200", concat("s_setreg_b32 hwreg(26, 0, 2), s9\n", pair));
  checkTiming("gfx1200", concat(Expert, "s_setreg_imm32_b32 hwreg(26, 0, 2), 0\n", pair));
  checkTiming("gfx1250", concat("s_setreg_imm32_b32 hwreg(26, 2, 1), 1\n", pair));
  checkTiming("gfx1250", concat(Expert, "s_setreg_imm32_b32 hwreg(26, 2, 1), 0\n", pair, Fault));
  checkTiming("gfx1200", concat(Expert, ".L0: ds_store_b32 v0, v1", Fault,
                                "s_wait_dscnt 0\nv_not_b32 v1, v1\ns_cbranch_scc1 .L0"));
}

TEST(ExpertMode, ThePipesOfTheValuKeepNoOrder) {
  const std::string rest = "v_not_b32 v5, v6\ns_wait_alu depctr_va_vdst(1)\nds_load_b32 v2, v1";
  checkTiming("gfx1200", concat(Expert, "v_not_b32 v1, v0\n", rest));
  const SnapshotRef snapshot = checkTiming("gfx1200", concat(Expert, "v_exp_f32 v1, v0\n", rest, Fault));
  EXPECT_THAT(fixed(*snapshot, "missing-wait"), Not(HasSubstr("va_vdst(1)")));
  checkTiming("gfx1250",
              concat(Expert, "v_not_b32 v1, v0\n", Wmma, "s_wait_alu depctr_va_vdst(1)\nds_load_b32 v2, v1"));
}

TEST(ExpertMode, EnoughLaterInstructionsPushAResultOut) {
  const auto body = [](std::string_view first, unsigned later) {
    return concat(Expert, first, repeated("v_not_b32 v5, v6", later), "ds_store_b32 v0, v8");
  };
  checkTiming("gfx1250", concat(body("v_not_b32 v8, v0\n", 7), Fault));
  checkTiming("gfx1250", body("v_not_b32 v8, v0\n", 14) + " ; expect: missing-wait (information)");
  checkTiming("gfx1250", body("v_not_b32 v8, v0\n", 15));
  checkTiming("gfx1250", concat(body(Wmma, 20), Fault));
  checkTiming("gfx1250", body(Wmma, 21));
}

TEST(ExpertMode, ABarrierMayTakeLongEnough) {
  checkTiming("gfx1250", concat(Expert, "v_not_b32 v1, v0\ns_barrier_signal -1\ns_barrier_wait "
                                        "-1\nds_load_b32 v2, v1 ; expect: missing-wait (information)"));
}

TEST(ExpertMode, ALoadMayOverwriteWhatTheValuHasYetToRead) {
  EXPECT_THAT(messageOn("gfx1250", concat(Expert, Wmma, "ds_load_b128 v[16:19], v0", Fault)),
              HasSubstr("may yet read it"));
  checkTiming("gfx1250", concat(Expert, Wmma, repeated("v_nop", 9), "ds_load_b128 v[16:19], v0"));
}

TEST(ExpertMode, AnAccessKeepsItsSourcesUntilItHasReadThem) {
  for (const std::string_view access :
       {Store, {"ds_store_b32 v0, v1\n"}, {"global_load_async_to_lds_b32 v1, v0, s[4:5]\n"}})
    EXPECT_THAT(messageOn("gfx1250", concat(Expert, access, "v_mov_b32 v1, 0", Fault)),
                HasSubstr("depctr_vm_vsrc(0)"));
  for (const std::string_view wait :
       {"s_wait_alu depctr_vm_vsrc(0)", "s_wait_storecnt 0", "s_wait_xcnt 0", "s_wait_idle"})
    checkTiming("gfx1250", concat(Expert, Store, wait, "\nv_mov_b32 v1, 0"));
  checkTiming("gfx1250", concat(Expert, "ds_store_b32 v0, v1\ns_wait_xcnt 0\nv_mov_b32 v1, 0", Fault));
  checkTiming("gfx1250", concat(Expert, "global_prefetch_b8 v1, s[4:5]\nv_mov_b32 v1, 0"));
}

TEST(ExpertMode, LdsAndVectorMemoryReadTheirSourcesInTheirOwnOrders) {
  const std::string rest = "s_wait_alu depctr_vm_vsrc(1)\nv_mov_b32 v1, 0";
  checkTiming("gfx1200", concat(Expert, Store, "global_store_b32 v0, v2, s[4:5]\n", rest));
  checkTiming("gfx1200", concat(Expert, Store, "ds_store_b32 v0, v2\n", rest, Fault));
  checkTiming("gfx1200", concat(Expert, Store, "global_load_b32 v1, v0, s[4:5]"));
  checkTiming("gfx1200", concat(Expert, Store, "ds_load_b32 v1, v0", Fault));
}

TEST(Replay, AnAccessKeepsItsSourcesUntilItIsTranslated) {
  for (const std::string_view write : {"v_mov_b32 v1, 0", "s_mov_b32 s4, 0", "s_mov_b32 exec_lo, s9"}) {
    EXPECT_THAT(messageOn("gfx1250", concat(Replay, Store, write, Fault)), HasSubstr("s_wait_xcnt 0"));
    checkTiming("gfx1250", concat(Store, write));
    checkTiming("gfx1250 -xnack", concat(Replay, Store, write));
  }
  checkTiming("gfx1250", concat(Replay, "s_load_b32 s8, s[4:5], 0\ns_load_b32 s4, s[6:7], 0", Fault));
  checkTiming("gfx1250", concat(Replay, Store, "global_load_b32 v1, v0, s[4:5]"));
}

TEST(Replay, TheHardwareWaitsAtSomeInstructions) {
  for (const std::string_view between : {"s_cbranch_scc1 .L0\n.L0:", "s_getreg_b32 s9, hwreg(1)",
                                         "s_load_b32 s8, s[6:7], 0", "s_set_vgpr_msb 0"})
    checkTiming("gfx1250", concat(Replay, Store, between, "\nv_mov_b32 v1, 0"));
}

TEST(Replay, ACompleteAccessVouchesOnlyForThoseBeforeIt) {
  const std::string_view load = "global_load_b32 v2, v0, s[4:5]\n",
                         rest = "s_wait_loadcnt 0\nv_mov_b32 v1, 0";
  checkTiming("gfx1250", concat(Replay, Store, load, rest));
  checkTiming("gfx1250", concat(Replay, load, Store, rest, Fault));
}

TEST(Replay, AnAtomicMustNotBeReplayedWithAnEarlierAccess) {
  const std::string_view atomic = "global_atomic_add_u32 v0, v2, s[6:7]";
  EXPECT_THAT(messageOn("gfx1250", concat(Replay, Store, atomic, Fault)), HasSubstr("would run twice"));
  checkTiming("gfx1250", concat(Replay, atomic, '\n', atomic));
}

TEST(Replay, CodeThatNeverWaitsForXcntDrawsOneWarning) {
  checkTiming("gfx1250", concat(Replay, Store, "v_mov_b32 v1, 0", Fault, Store, "v_mov_b32 v1, 1"));
}

TEST(WaitHover, KnowsTheModes) {
  const auto hoverOn = [](InstructionId id, std::string_view body) {
    return waitFigures(snapshotOf(inFunction(body), onGpu("gfx1250"))->analysis, id);
  };
  const std::string_view valus = "v_not_b32 v1, v0\nv_not_b32 v2, v0\ns_wait_alu depctr_va_vdst(1)";
  EXPECT_EQ(hoverOn(3, concat(Expert, valus)),
            "**va_vdst(1)** completes 1 operation:\n\n- `v_not_b32 v1`, line 3\n\n"
            "1 stays in flight:\n\n- `v_not_b32 v2`, line 4");
  EXPECT_THAT(hoverOn(2, valus), IsEmpty());
  EXPECT_THAT(hoverOn(2, concat(Replay, Store, "s_wait_xcnt 0")),
              HasSubstr("**xcnt(0)** completes 1 operation"));
  EXPECT_THAT(hoverOn(1, concat(Store, "s_wait_xcnt 0")), IsEmpty());
  EXPECT_EQ(hoverOn(3, concat(Expert, Replay, Store, "s_wait_storecnt 0")),
            "**storecnt(0)** completes 1 operation:\n\n- `global_store_b32`, line 4");
}

} // namespace
} // namespace wavelens::testing

// Loops that poll memory through a cache, and flags for data that is not written back.
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view Warning = " ; expect: stale-cache",
                           Information = " ; expect: stale-cache (information)";
constexpr std::string_view Load = "global_load_dword v1, v0, s[4:5]";
constexpr std::string_view UntilSet = "v_readfirstlane_b32 s12, v1\ns_cmp_eq_u32 s12, 0\ns_cbranch_scc1 .L0";

SnapshotRef checkLoop(std::string_view gpu, std::string_view load, std::string_view rest = UntilSet,
                      unsigned workItems = 0) {
  const std::string text = concat(
      workItems == 0 ? "" : concat("; wavelens: --workgroup-size ", workItems, '\n'),
      inFunction(concat(".L0: ", load, gpu == "gfx1250" ? "\ns_wait_idle\n" : "\ns_waitcnt 0\n", rest)));
  SCOPED_TRACE(concat(gpu, '\n', text));
  return check(text, onGpu(gpu));
}

TEST(StaleCache, APlainLoadNeverSeesTheFlag) {
  for (const auto& [gpu, modifiers] : {std::pair("gfx906", "glc"),
                                       {"gfx90a", "glc"},
                                       {"gfx942", "sc1"},
                                       {"gfx1030", "glc dlc"},
                                       {"gfx1100", "glc"},
                                       {"gfx1200", "scope:SCOPE_DEV"},
                                       {"gfx1250", "scope:SCOPE_DEV"}}) {
    EXPECT_THAT(fixed(*checkLoop(gpu, concat(Load, Warning), UntilSet, 32), "stale-cache"),
                HasSubstr(concat(Load, ' ', modifiers)));
    checkLoop(gpu, concat(Load, ' ', modifiers), UntilSet, 32);
  }
}

TEST(StaleCache, TheWriterMayBeInTheWorkgroup) {
  checkLoop("gfx906", concat(Load, Information));
  checkLoop("gfx1250", concat(Load, Warning), concat(UntilSet, "\nglobal_inv scope:SCOPE_DEV"));
  checkLoop("gfx942", concat(Load, Warning));
  checkLoop("gfx942", concat(Load, " sc0"));
  checkLoop("gfx942", concat(Load, " sc0", Warning), UntilSet, 64);
  checkLoop("gfx1100", concat(Load, " slc dlc", Warning));
  checkLoop("gfx942", concat(Load, " nt"));
  checkLoop("gfx1030", concat(Load, " glc"));
}

TEST(StaleCache, AnInvalidationOfTheRightCacheServes) {
  checkLoop("gfx942", Load, concat("buffer_inv sc1\n", UntilSet));
  checkLoop("gfx942", concat(Load, Warning), concat("s_dcache_inv\n", UntilSet));
  const std::string_view scalar = "s_load_dword s8, s[4:5], 0",
                         untilSet = "s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .L0";
  checkLoop("gfx906", concat(scalar, Warning), untilSet);
  checkLoop("gfx906", scalar, concat("s_dcache_inv\n", untilSet));
  checkLoop("gfx906", concat(scalar, " glc"), untilSet);
}

TEST(StaleCache, LanesMayLeaveOneByOneAndBackOff) {
  checkLoop("gfx942", concat(Load, Warning),
            "v_cmp_ne_u32 vcc, 0, v1\ns_or_b64 s[8:9], vcc, s[8:9]\ns_andn2_b64 exec, exec, "
            "s[8:9]\ns_cbranch_execnz .L0");
  checkLoop("gfx942", concat(Load, Warning),
            concat("s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, 9\ns_cbranch_scc1 .L1\ns_sleep 1\n.L1:", UntilSet));
}

TEST(StaleCache, OtherLoopsAreNoPolls) {
  for (const std::string_view change :
       {"v_add_u32 v0, 4, v0", "v_mov_b32 v0, v1", "global_store_dword v0, v2, s[4:5]",
        "s_add_u32 s8, s8, 1\ns_cmp_eq_u32 s8, s9\ns_cbranch_scc1 .L1",
        "s_memtime s[8:9]\ns_waitcnt 0\ns_cmp_gt_u32 s8, s10\ns_cbranch_scc1 .L1",
        "s_add_u32 s8, s8, 1\ns_cmp_eq_u32 s8, s9\ns_cbranch_scc0 .L2\nv_mov_b32 v1, 1\n.L2: s_nop 0"})
    checkLoop("gfx942", Load, concat(change, '\n', UntilSet, "\n.L1:"));
}

TEST(StaleCache, DataStaysInTheL2OfItsDie) {
  const std::string_view data = "global_store_dword v0, v1, s[4:5]",
                         flag = "\ns_waitcnt vmcnt(0)\nglobal_store_dword v2, v3, s[6:7] sc1";
  check(inFunction(concat(data, flag, Information)), onGpu("gfx942"));
  check(inFunction(concat(data, "\nbuffer_wbl2 sc1", flag)), onGpu("gfx942"));
  check(inFunction(concat(data, " sc1", flag)), onGpu("gfx942"));
}

} // namespace
} // namespace wavelens::testing

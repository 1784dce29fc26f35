// What hovers say about waits and counters.
#include "features/wait_hover.h"
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string hoverOn(InstructionId id, std::string_view body) {
  return waitFigures(snapshotOf(inFunction(body), onGpu("gfx900"))->analysis, id);
}

std::vector<std::string> counters(std::string_view gpu, std::string_view instruction) {
  const SnapshotRef snapshot = snapshotOf(inFunction(instruction), onGpu(gpu));
  return countersOf(snapshot->program(), snapshot->program().instructions.at(0), *snapshot->analysis.gpu);
}

TEST(WaitHover, SaysWhatCompletesAndWhatStays) {
  EXPECT_EQ(hoverOn(6, R"(global_load_dword v9, v0, s[4:5]
    s_waitcnt vmcnt(0)
    global_load_dwordx2 v[2:3], v0, s[4:5]
    global_store_dword v0, v1, s[4:5]
    global_load_dword v4, v0, s[4:5]
    ds_read_b32 v5, v0
    s_waitcnt vmcnt(1))"),
            "**vmcnt(1)** completes 2 operations:\n\n"
            "- `global_load_dwordx2 v[2:3]`, line 4\n- `global_store_dword`, line 5\n\n"
            "1 stays in flight:\n\n- `global_load_dword v4`, line 6\n\n"
            "**lgkmcnt** is not waited for: 1 stays in flight");
}

TEST(WaitHover, ExplainsWhyAScalarLoadStays) {
  EXPECT_THAT(hoverOn(2, "s_load_dword s4, s[0:1], 0\ns_load_dword s5, s[0:1], 0\ns_waitcnt lgkmcnt(1)"),
              HasSubstr("`s_load_dword s4`, line 2 (returns in any order, so only 0 completes it)"));
}

TEST(WaitHover, SeesLoadsFromTheTripBefore) {
  EXPECT_THAT(hoverOn(0, ".L0: s_waitcnt lgkmcnt(0)\nds_read_b32 v1, v0\ns_cbranch_scc1 .L0"),
              HasSubstr("completes 1 operation:\n\n- `ds_read_b32 v1`, line 3"));
}

TEST(WaitHover, IsEmptyForOtherInstructions) { EXPECT_THAT(hoverOn(0, "s_nop 0"), IsEmpty()); }

TEST(WaitHover, NamesTheCountersOfEachGeneration) {
  EXPECT_THAT(counters("gfx600", "buffer_store_dword v1, off, s[4:7], 0"), ElementsAre("vmcnt", "expcnt"));
  EXPECT_THAT(counters("gfx900", "flat_store_dword v[0:1], v2"), ElementsAre("vmcnt", "lgkmcnt"));
  EXPECT_THAT(counters("gfx1030", "flat_store_dword v[0:1], v2"), ElementsAre("vscnt", "lgkmcnt"));
  EXPECT_THAT(counters("gfx1200", "flat_store_b32 v[0:1], v2"), ElementsAre("storecnt", "dscnt"));
  EXPECT_THAT(counters("gfx1200", "s_load_b32 s2, s[0:1], 0"), ElementsAre("kmcnt"));
  EXPECT_THAT(counters("gfx1250", "global_load_async_to_lds_b32 v1, v[2:3], off"), ElementsAre("asynccnt"));
  EXPECT_THAT(counters("gfx900", "v_mov_b32 v0, 0"), IsEmpty());
}

} // namespace
} // namespace wavelens::testing

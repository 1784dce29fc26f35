// A limit of no time at all is passed at once, so these tests do not depend on the machine's speed.
#include "checks/checks.h"
#include "engine/analysis_time.h"
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using namespace std::chrono_literals;

TEST(TimeLimit, HoldsOnlyWhileItIsTheInnermost) {
  {
    const TimeLimit none(0s);
    EXPECT_THROW(checkpoint(), OutOfTime);
    {
      const TimeLimit ample(1h);
      EXPECT_NO_THROW(checkpoint());
    }
    EXPECT_THROW(checkpoint(), OutOfTime);
  }
  EXPECT_NO_THROW(checkpoint());
}

TEST(TimeLimit, GrowsWithTheProgram) {
  Program program;
  EXPECT_EQ(timeToAnalyse(program, {}), 10s);
  program.instructions.resize(40'000);
  EXPECT_EQ(timeToAnalyse(program, {.assemblySeconds = 2}), 6s);
  EXPECT_EQ(timeToAnalyse(program, {.assemblySeconds = UINT64_MAX}), std::chrono::years(1));
}

TEST(TimeLimit, StopsTheChecksWithOneError) {
  // The longer function is checked on two threads.
  for (const unsigned length : {1, 6000}) {
    const SnapshotRef snapshot = snapshotOf(inFunction(repeated("s_nop 0", length)), on("gfx900"));
    const TimeLimit none(0s);
    for (const Round round : {Round::Quick, Round::Workgroup}) {
      const std::vector<Diagnostic> found = runChecks(snapshot->analysis, Language::Assembly, {}, round);
      ASSERT_EQ(found.size(), 1U);
      EXPECT_EQ(found[0].code, "limit");
      EXPECT_EQ(found[0].severity, Severity::Error);
      EXPECT_EQ(found[0].message,
                "the analysis passed the time limit of 0 s in k, so the file is not fully checked");
    }
  }
}

TEST(TimeLimit, NeverLeavesAFileClean) {
  // For a worker, 0 is no limit.
  const SnapshotRef snapshot =
      engine().analyse({.file = std::make_shared<SourceFile>("/tests/a.s", inFunction("s_nop 0")),
                        .chosen = on("gfx900"),
                        .limits = {.assemblySeconds = 0}});
  EXPECT_THAT(findings(*snapshot), ElementsAre("1 limit"));
  EXPECT_THAT(snapshot->diagnostics[0].message, HasSubstr("the analysis passed the time limit"));
}

} // namespace
} // namespace wavelens::testing

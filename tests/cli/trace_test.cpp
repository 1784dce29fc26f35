#include "cli/process.h"
#include "cli/samples.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace wavelens::testing {
namespace {

TEST(Trace, NamesEachPhaseAndCheck) {
  const Folder folder;
  folder.write("a.s", TargetLine + "k: s_endpgm\n");
  EXPECT_EQ(runWavelens({"check", "--trace", "t.json", "--disable=hazard", "a.s"}, folder.path()).status, 0);
  std::vector<std::string> names;
  const nlohmann::json trace = nlohmann::json::parse(folder.read("t.json"));
  for (const nlohmann::json& event : trace["traceEvents"])
    names.push_back(event["name"]);
  EXPECT_THAT(names, ::testing::IsSupersetOf({"Total read", "Total values", "Total missing-wait"}));
  EXPECT_THAT(names, ::testing::Not(::testing::Contains("Total hazard")));
  EXPECT_EQ(runWavelens({"check", "--trace", "no/t.json", "a.s"}, folder.path()).status, 2);
}

} // namespace
} // namespace wavelens::testing

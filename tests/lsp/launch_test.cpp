// A kernel's launch and its use of LDS at both edges: the requests of docs/protocol.md, and `report`.
#include "lsp/client.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string exchange() {
  return kernel("gfx942", R"(v_lshlrev_b32 v1, 2, v0
    ds_write_b32 v1, v0 offset:49152
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_read_b32 v2, v1 offset:49152
    s_waitcnt lgkmcnt(0)
    ds_read_b32 v3, v2
    s_endpgm)");
}

TEST(LaunchRequests, SetTheLaunchAndGiveTheMapOfLds) {
  Client client;
  client.open("a.s", "; wavelens: --dynamic-lds=65536\n" + exchange());
  Json params = client.document("a.s");
  params["name"] = "k";
  EXPECT_EQ(client.request("wavelens/workgroup", params)["run"]["isGuess"], true);

  client.notify("wavelens/setLaunch",
                {{"uri", client.uri("a.s")},
                 {"kernels", Json::parse(R"({"k": {"workgroupSize": 128, "args": {"n": 4}}})")}});
  client.notify("wavelens/setTarget", {{"uri", client.uri("a.s")}, {"cpu", "gfx950"}});
  Json answer = client.request("wavelens/workgroup", params);
  EXPECT_EQ(answer["options"],
            Json::parse(R"({"workgroupSize": [128, 1, 1], "dynamicLds": 65536, "args": {"n": "4"}})"));
  Json& run = answer["run"];
  EXPECT_EQ(run["isGuess"], false);
  EXPECT_EQ(run["waves"], 2);
  const Json touched = Json::parse(R"({"bytes": 512, "ranges": [{"begin": 49152, "end": 49664}]})");
  ASSERT_EQ(run["stretches"].size(), 2U);
  EXPECT_EQ(run["stretches"][0]["written"], touched);
  EXPECT_EQ(run["stretches"][1]["read"], touched);
  EXPECT_EQ(run["stretches"][1]["location"]["range"]["start"]["line"], 8);

  client.notify("wavelens/setLaunch", {{"uri", client.uri("a.s")}, {"kernels", Json::object()}});
  EXPECT_EQ(client.request("wavelens/workgroup", params)["run"]["isGuess"], true);
}

TEST(LaunchInReports, SaysWhatWasUsedAndDecided) {
  const Folder folder;
  const auto report = [&](std::vector<std::string> options) {
    options.insert(options.begin(), {"report", "-"});
    return runWavelens(options, folder.path(), exchange()).output;
  };
  EXPECT_THAT(report({}), AllOf(HasSubstr("a guess"), HasSubstr(">=49153")));
  const std::string text = report({"--workgroup-size", "256"});
  EXPECT_THAT(text, HasSubstr(">=50176      <=1/8"));
  EXPECT_THAT(text, HasSubstr("2 of 3 accesses decided; the code needs at least 50176 bytes"));

  Json figures = Json::parse(report({"--format=json", "--workgroup-size=256", "--dynamic-lds", "65536",
                                     "--arg", "8=1"}))["files"][0]["functions"][0];
  EXPECT_EQ(figures["launch"],
            Json::parse(R"({"workgroupSize": [256, 1, 1], "isGuess": false, "dynamicLds": 65536})"));
  EXPECT_EQ(figures["ldsAccesses"], Json::parse(R"([
    {"line": 6, "decided": true, "dependsOnInput": false, "conflictWays": 1, "conflictIsAssumed": true, "isMisaligned": false},
    {"line": 9, "decided": true, "dependsOnInput": false, "conflictWays": 1, "conflictIsAssumed": false, "isMisaligned": false},
    {"line": 11, "decided": false, "dependsOnInput": true, "conflictWays": null, "conflictIsAssumed": false, "isMisaligned": false}])"));
  EXPECT_EQ(figures["ldsNeeded"], 50176);
  EXPECT_EQ(figures["occupancyIsUpperBound"], false);
}

TEST(LaunchInReports, IsRefusedIfItIsWrong) {
  const Folder folder;
  const Outcome outcome = runWavelens({"check", "--workgroup-size=32,64", "-"}, folder.path(), exchange());
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("at most 1024 work-items"));
}

} // namespace
} // namespace wavelens::testing

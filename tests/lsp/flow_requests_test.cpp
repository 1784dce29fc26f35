// The flow graph, the timeline and the heat bar, as another editor would ask for them.
#include "lsp/client.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr const char* Nested = R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.type first,@function
first:
  s_endpgm
.type k,@function
k:
  s_cmp_eq_u32 1, 2
  s_cbranch_scc1 .Lnever
.Louter:
  s_mov_b32 s5, 3
.Linner:
  global_load_dword v2, v0, s[0:1]
  s_waitcnt vmcnt(0)
  v_add_f32 v1, v1, v2
  s_sub_u32 s5, s5, 1
  s_cbranch_scc0 .Linner
  ds_read_b32 v3, v0
  v_mov_b32 v4, v3
  s_sub_u32 s4, s4, 1
  s_cbranch_scc0 .Louter
  s_endpgm
.Lnever:
  s_nop 0
  s_endpgm
)";

Json ask(Client& client, const std::string& method, const Json& more = Json::object()) {
  Json params = client.document("a.s");
  params.update(more);
  return client.request(method, params);
}

Json blockNamed(const Json& flow, const std::string& title) {
  for (const Json& block : flow["blocks"])
    if (block["title"] == title)
      return block;
  throw std::runtime_error("no block " + title + " in " + flow.dump());
}

TEST(FlowRequests, GiveTheGraphOfTheFunctionOnALine) {
  Client client;
  client.open("a.s", Nested);
  EXPECT_EQ(ask(client, "wavelens/flow", {{"line", 3}, {"name", "k"}})["name"], "first");
  EXPECT_EQ(ask(client, "wavelens/flow", {{"line", 0}, {"name", "k"}})["name"], "k");
  Json flow = ask(client, "wavelens/flow", {{"line", 12}});
  ASSERT_EQ(flow["loops"].size(), 2U);
  EXPECT_EQ(flow["loops"][1]["outer"], 0);
  EXPECT_EQ(blockNamed(flow, ".Linner")["loop"], 1);
  EXPECT_GT(blockNamed(flow, ".Linner")["stallCycles"], 600);
  EXPECT_EQ(blockNamed(flow, ".Linner")["lines"], (Json{{"first", 11}, {"last", 15}}));
  EXPECT_EQ(blockNamed(flow, "line 17")["findings"].at(0)["code"], "missing-wait");
  EXPECT_EQ(blockNamed(flow, ".Lnever")["ruledOut"], true);
  EXPECT_THAT(
      flow["edges"],
      Contains(Json{{"from", 0}, {"to", flow["blocks"].size() - 1}, {"taken", true}, {"ruledOut", true}}));
}

TEST(FlowRequests, GiveATripAndTheStallsOfEachLine) {
  Client client;
  client.open("a.s", Nested);
  Json trip = ask(client, "wavelens/timeline", {{"name", "k"}, {"loop", 1}});
  std::string texts;
  for (const Json& event : trip["events"])
    texts += event["text"].get<std::string>() + '\n';
  EXPECT_THAT(texts, HasSubstr("and the wait on line 13 ends with it"));
  EXPECT_THAT(texts, HasSubstr("s_waitcnt on line 13 stalls for"));
  EXPECT_EQ(ask(client, "wavelens/timeline", {{"name", "k"}, {"loop", 2}}), nullptr);
  Json stall = ask(client, "wavelens/stalls").at(0);
  EXPECT_EQ(stall["line"], 12);
  EXPECT_GT(stall["share"], 0.8);
}

} // namespace
} // namespace wavelens::testing

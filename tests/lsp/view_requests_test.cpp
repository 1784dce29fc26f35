// The requests of docs/protocol.md, as another editor would send them.
#include "lsp/client.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

constexpr const char* Kernel = R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.type spill,@function
spill:
  v_mov_b32 v1, 0
  scratch_store_dword off, v1, off offset:12
  s_endpgm
.rodata
.amdhsa_kernel spill
  .amdhsa_enable_private_segment 1
  .amdhsa_private_segment_fixed_size 8
  .amdhsa_accum_offset 4
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
)";

Json lineOf(const Json& item) { return item.at("location").at("range").at("start").at("line"); }

Json functionResources(Client& client, const std::string& file, const Json& name) {
  Json params = client.document(file);
  params["name"] = name;
  return client.request("wavelens/functionResources", params);
}

TEST(ViewRequests, GiveTheFiguresOfTheCurrentText) {
  Client client;
  client.open("a.s", Kernel);
  client.replace("a.s", "offset:12", "offset:28");
  Json spill = client.request("wavelens/resources", client.document("a.s"))["functions"].at(0);
  EXPECT_EQ(spill["name"], "spill");
  EXPECT_EQ(spill["kind"], "kernel");
  EXPECT_EQ(spill["backendStackSize"], 32);
  EXPECT_EQ(spill["lines"], (Json{{"first", 2}, {"last", 5}}));
}

TEST(ViewRequests, DetailOneFunction) {
  Client client;
  client.open("a.s", Kernel);
  Json spill = functionResources(client, "a.s", "spill");
  EXPECT_EQ(spill["stack"]["size"], 16);
  EXPECT_EQ(spill["stack"]["declared"]["size"], 8);
  EXPECT_EQ(lineOf(spill["stack"]["declared"]), 9);
  EXPECT_EQ(spill["live"].at(1)["vgprs"], 1);
  EXPECT_EQ(lineOf(spill["live"].at(1)), 4);
  EXPECT_EQ(spill["occupancySteps"].at(0), (Json{{"waves", 8}, {"vgprs", 64}}));
  EXPECT_EQ(functionResources(client, "a.s", "absent"), nullptr);
}

TEST(ViewRequests, LeaveTheMetadataOfALibraryToBeAskedFor) {
  Client client;
  client.open("a.s", R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.rept 1000
.text
k\+: s_endpgm
.rodata
.amdhsa_kernel k\+
  .amdhsa_next_free_vgpr \+ % 200 + 1
  .amdhsa_next_free_sgpr 8
  .amdhsa_ieee_mode 1
  .amdhsa_dx10_clamp 1
.end_amdhsa_kernel
.endr
)");
  Json params = client.document("a.s");
  EXPECT_EQ(client.request("wavelens/metadata", params).at(41).at("children"), nullptr);
  params["path"] = {41};
  EXPECT_THAT(client.request("wavelens/metadata", params).at(0)["value"].get<std::string>(),
              ::testing::StartsWith("42"));
  params["path"] = {1000};
  EXPECT_EQ(client.request("wavelens/metadata", params), nullptr);
}

TEST(ViewRequests, PlaceIncludedCodeOnItsInclude) {
  Client client;
  client.open("kernel.inc", Kernel);
  client.open("a.s", "; wavelens: --mcpu=gfx942\n.include \"kernel.inc\"\n");
  Json spill = client.request("wavelens/resources", client.document("a.s"))["functions"].at(0);
  EXPECT_EQ(spill["location"]["uri"], client.uri("a.s"));
  EXPECT_EQ(lineOf(spill), 1);
}

TEST(ViewRequests, FindAFunctionWhoseNameIsNotUtf8) {
  Client client;
  client.open("a.ll", "; wavelens: --mcpu=gfx900\ndefine void @\"a\\FFb\"() {\n  ret void\n}\n");
  const Json name = client.request("wavelens/resources", client.document("a.ll"))["functions"].at(0)["name"];
  EXPECT_EQ(functionResources(client, "a.ll", name)["stack"]["size"], 0);
}

TEST(ViewRequests, AreEmptyForAnotherArchitectureAndForBrokenIr) {
  Client client;
  client.open("x86.s", ".text\nmain:\n  xorl %eax, %eax\n  retq\n");
  client.open("broken.ll", "; wavelens: --mcpu=gfx900\ndefine nonsense\n");
  for (const char* file : {"x86.s", "broken.ll"}) {
    EXPECT_EQ(client.request("wavelens/resources", client.document(file))["functions"], Json::array());
    EXPECT_EQ(client.request("wavelens/metadata", client.document(file)), Json::array());
    EXPECT_EQ(client.request("wavelens/generatedAssembly", client.document(file)), nullptr);
  }
  EXPECT_EQ(client.request("wavelens/resources", client.document("never-opened.s")), nullptr);
}

TEST(ViewRequests, RefuseToListWhatIsNoCodeObject) {
  Client client;
  client.folder.write("text.hsaco", "not an object");
  for (const char* file : {"text.hsaco", "missing.hsaco"}) {
    Json reply = client.reply("wavelens/listing", {{"uri", client.uri(file)}});
    EXPECT_EQ(reply["error"]["code"], -32803) << reply;
  }
}

TEST(ViewRequests, PlaceAFragmentsFunctionsInTheFragment) {
  Client client;
  const std::string fragment = "; first line\n.type inner,@function\ninner:\n  s_nop 0\n  s_endpgm\n";
  client.folder.write("part.inc", fragment);
  client.open("a.s", std::string(Kernel) + ".text\n.include \"part.inc\"\n");
  client.settled("a.s");
  client.open("part.inc", fragment);
  const Json functions = client.request("wavelens/resources", client.document("part.inc"))["functions"];
  ASSERT_EQ(functions.size(), 1);
  EXPECT_EQ(lineOf(functions[0]), 2);
  EXPECT_EQ(functions[0]["lines"], (Json{{"first", 2}, {"last", 4}}));
  EXPECT_EQ(lineOf(functionResources(client, "part.inc", "inner")["live"].at(0)), 3);
  const Json lenses = client.request("textDocument/codeLens", client.document("part.inc"));
  ASSERT_EQ(lenses.size(), 1);
  EXPECT_EQ(lenses[0]["range"], functions[0]["location"]["range"]);

  client.configure({{"inlayHints", {{"liveRegisters", true}}}});
  Json whole = client.document("part.inc");
  whole["range"] = {{"start", positionIn(fragment, 0)}, {"end", positionIn(fragment, fragment.size())}};
  EXPECT_EQ(client.request("textDocument/inlayHint", whole).at(0)["position"],
            client.at("part.inc", "s_nop 0^")["position"]);
}

} // namespace
} // namespace wavelens::testing

// What differs from editor to editor: the capabilities that one lacks, and how it passes and writes settings.
#include "cli/samples.h"
#include "lsp/client.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

const Json NoCapabilities{{"capabilities", {{"textDocument", nullptr}}}};

Json actionsFor(Client& client, const std::string& name, const Json& diagnostic) {
  Json params = client.document(name);
  params.update({{"range", diagnostic.at("range")}, {"context", {{"diagnostics", {diagnostic}}}}});
  return client.request("textDocument/codeAction", params);
}

bool isClean(const Json& diagnostics) { return findingsIn(diagnostics).empty(); }

TEST(PlainEditor, GetsHoversWithoutMarkdown) {
  Client client(NoCapabilities);
  client.open("a.s", TargetLine + "; a `quoted` *remark*\nmy_size = 2 * 8\ns_nop my_size\n");
  client.settled("a.s");
  const Json contents = client.request("textDocument/hover", client.at("a.s", "nop my^_size"))["contents"];
  EXPECT_EQ(contents["kind"], "plaintext");
  EXPECT_EQ(contents["value"],
            "my_size · symbol\n\nValue here: 16 (0x10)\n\n; a `quoted` *remark*\nmy_size = 2 * 8");
}

TEST(PlainEditor, GetsAFlatOutlineAndOnlyTheFirstKinds) {
  constexpr int LastOfTheFirstKinds = 18;
  Client client(NoCapabilities);
  client.open("a.s", TargetLine + "f:\nloop:\ns_endpgm\nkern");
  const Json label = client.request("textDocument/documentSymbol", client.document("a.s")).at(1);
  EXPECT_EQ(label.at("containerName"), "f");
  EXPECT_EQ(label.at("location").at("uri"), client.uri("a.s"));
  EXPECT_LE(label.at("kind"), LastOfTheFirstKinds);
  EXPECT_LE(client.request("textDocument/completion", client.at("a.s", "s_end^"))["items"].at(0)["kind"],
            LastOfTheFirstKinds);

  Client rich(Json::parse(
      R"({"capabilities": {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}})"));
  rich.open("a.s", client.text("a.s"));
  EXPECT_EQ(
      rich.request("textDocument/documentSymbol", rich.document("a.s")).at(0).at("children").at(0)["name"],
      "loop");
}

TEST(PlainEditor, GetsFixesAsCommands) {
  Json parameters = NoCapabilities;
  parameters["capabilities"]["workspace"]["applyEdit"] = true;
  Client client(parameters);
  EXPECT_EQ(client.capabilities["codeActionProvider"], true);
  client.open("a.s", ShortKernel);
  const Json command = actionsFor(client, "a.s", client.settled("a.s").at(0)).at(0);
  ASSERT_EQ(command.at("command"), client.capabilities["executeCommandProvider"]["commands"].at(0));
  client.request("workspace/executeCommand", command);
  client.apply(client.await("workspace/applyEdit")["edit"]);
  EXPECT_EQ(client.text("a.s"), CleanKernel);
}

TEST(EditorSettings, AreLaidOverTheInitializationOptions) {
  Client client(
      Json::parse(R"({"initializationOptions": {"target": {"mcpu": "gfx906"}, "defsyms": {"OLD": 1}}})"));
  client.configure(Json::parse(R"({"target": {"mattr": "-xnack"}, "defsyms": {"NEW": 1}})"));
  client.open("a.s", ".ifdef OLD\n.err\n.endif\ns_nop NEW\n");
  EXPECT_THAT(findingsIn(client.settled("a.s")), IsEmpty());
  const Json target = client.await("wavelens/analysed")["target"];
  EXPECT_EQ(target["origin"], "settings");
  EXPECT_EQ(target["features"], "-xnack");
}

TEST(EditorSettings, MayNameTheWorkspaceFolder) {
  Client client(Json::parse(R"({"initializationOptions": {"includeDirs": ["${workspaceFolder}/inc"]}})"));
  client.folder.write("inc/part.inc", "s_nop 0\n");
  client.open("src/a.s", TargetLine + ".include \"part.inc\"\n");
  EXPECT_THAT(findingsIn(client.settled("src/a.s")), IsEmpty());
}

TEST(EditorSettings, AreWhatMessagesName) {
  Client client(Client::Uninitialized{});
  client.folder.write("my lib/sub/part.inc", "found = 1\n");
  client.initialize({{"capabilities", {{"experimental", {{"settingCommand", "write"}}}}}});
  eventually([&] { return !client.request("workspace/symbol", {{"query", "found"}}).empty(); });
  client.open("src/a.s", TargetLine + ".include \"sub/part.inc\"\n.rept N\n.endr\n");
  const Json errors = client.settled("src/a.s");
  EXPECT_THAT(errors.at(0)["message"].get<std::string>(), EndsWith("the setting wavelens.includeDirs"));
  EXPECT_THAT(errors.at(1)["message"].get<std::string>(), EndsWith("the setting wavelens.defsyms"));

  const Json forInclude = actionsFor(client, "src/a.s", errors[0]);
  const Json forSymbol = actionsFor(client, "src/a.s", errors[1]);
  EXPECT_EQ(forInclude.at(0)["command"]["arguments"], Json::array({"includeDirs", "my lib"}));
  EXPECT_EQ(forSymbol.at(0)["command"]["arguments"], Json::array({"defsyms", "N"}));
  client.apply(forInclude.at(1)["edit"]);
  client.apply(forSymbol.at(1)["edit"]);
  client.diagnostics("src/a.s", isClean);

  client.open("x86.s", "ret\n");
  EXPECT_THAT(client.settled("x86.s").at(0)["message"].get<std::string>(),
              AllOf(HasSubstr("comment"), Not(HasSubstr("with --mcpu"))));
}

TEST(EditorSettings, CheckingOnSaveNeverShowsUnsavedErrors) {
  Client client(Json{{"initializationOptions", {{"checkOn", "save"}}}});
  client.folder.write("part.inc", "n = 1\n");
  client.open("a.s", TargetLine + ".include \"part.inc\"\ns_nop n\n");
  client.settled("a.s");
  client.replace("a.s", "s_nop", "s_nope");
  const auto shown = [&] {
    actionsFor(client, "a.s", {{"range", {{"start", positionIn("", 0)}, {"end", positionIn("", 0)}}}});
    return findingsIn(client.settled("a.s"));
  };
  client.open("part.inc", "n = 1\n");
  EXPECT_THAT(shown(), IsEmpty());
  client.save("part.inc");
  client.close("part.inc");
  EXPECT_THAT(shown(), IsEmpty());
  client.save("a.s");
  EXPECT_THAT(findingsIn(client.diagnostics("a.s", std::not_fn(isClean))), ElementsAre("3 llvm"));
}

} // namespace
} // namespace wavelens::testing

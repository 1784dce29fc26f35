// The core of the language server, through the built binary: its life, text sync, diagnostics and settings.
#include "cli/samples.h"
#include "lsp/client.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

bool isClean(const Json& diagnostics) { return findingsIn(diagnostics).empty(); }
bool isNotClean(const Json& diagnostics) { return !isClean(diagnostics); }

Json actionsFor(const Client& client, const std::string& name, const Json& range, const Json& context) {
  Json params = client.document(name);
  params.update({{"range", range}, {"context", context}});
  return params;
}

Json lineRange(int line) {
  const Json position{{"line", line}, {"character", 0}};
  return {{"start", position}, {"end", position}};
}

TEST(Server, KeepsToTheProtocolsLifeCycle) {
  Client client{Client::Uninitialized{}};
  EXPECT_EQ(client.reply("shutdown", nullptr)["error"]["code"], -32002);
  client.initialize();
  EXPECT_EQ(client.capabilities["textDocumentSync"]["change"], 2);
  EXPECT_EQ(client.reply("initialize", Json::object())["error"]["code"], -32600);
  EXPECT_EQ(client.reply("no/such", Json::object())["error"]["code"], -32601);
  EXPECT_EQ(client.request("shutdown", nullptr), nullptr);
  EXPECT_EQ(client.reply("textDocument/codeAction", client.document("a.s"))["error"]["code"], -32600);
  client.notify("exit", nullptr);
  EXPECT_EQ(client.server.wait(), 0);
}

TEST(Server, FailsIfToldToExitWithoutShutdown) {
  Client client;
  client.notify("exit", nullptr);
  EXPECT_EQ(client.server.wait(), 1);
}

TEST(Server, AnswersMalformedMessagesAndGoesOn) {
  Client client;
  const std::pair<std::string, int> messages[] = {{"{", -32700},
                                                  {std::string(100'000, '['), -32700},
                                                  {"[]", -32600},
                                                  {"{}", -32600},
                                                  {R"({"jsonrpc":"2.0","id":{},"method":"a"})", -32600}};
  for (const auto& [body, code] : messages) {
    client.sendBody(body);
    EXPECT_EQ(client.replyTo(nullptr)["error"]["code"], code) << body.substr(0, 40);
  }
  client.notify("textDocument/didOpen", 7);
  client.notify("textDocument/didChange", client.document("closed.s"));
  EXPECT_EQ(client.reply("textDocument/codeAction", "text")["error"]["code"], -32602);
  EXPECT_EQ(client.request("textDocument/codeAction", client.document("closed.s")), nullptr);
  client.open("a.s", Typo);
  EXPECT_THAT(findingsIn(client.settled("a.s")), ElementsAre("2 llvm"));
  EXPECT_EQ(client.reply("textDocument/codeAction", client.document("a.s"))["error"]["code"], -32602);
  EXPECT_EQ(client.stop(), 0);
}

TEST(Server, FollowsTypingInUtf16Columns) {
  Client client;
  client.open("my kernel \xC3\xA9.s", CleanKernel);
  const std::string name = "my kernel \xC3\xA9.s";
  EXPECT_THAT(findingsIn(client.settled(name)), IsEmpty());
  client.replace(name, "v_mov_b32", "/* \xC3\xA9\xF0\x9F\x98\x80 */ v_mov_b32");
  client.replace(name, "v_mov_b32", "v_mov_b33");
  EXPECT_EQ(client.settled(name).at(0)["range"]["start"], client.at(name, "^v_mov_b33")["position"]);
  client.replace(name, "b33", "b32");
  EXPECT_THAT(findingsIn(client.settled(name)), IsEmpty());
}

TEST(Server, ReadsDocumentsThatAreNotOnDisk) {
  Client client;
  client.folder.write("nop.inc", "s_nop 0\n");
  const std::string revision = "git:" + client.folder.path("a.s") + "?%7B%22ref%22%3A%22HEAD%22%7D";
  client.open("untitled:Untitled-1", "\xEF\xBB\xBF" + Typo);
  client.open(revision, Typo + ".include \"nop.inc\"\n");
  EXPECT_THAT(findingsIn(client.settled("untitled:Untitled-1")), ElementsAre("2 llvm"));
  EXPECT_THAT(findingsIn(client.settled(revision)), ElementsAre("2 llvm"));
}

TEST(Server, ClearsDiagnosticsOnClose) {
  Client client;
  client.open("a.s", Typo);
  client.settled("a.s");
  client.inbox().clear();
  client.close("a.s");
  EXPECT_EQ(client.await("textDocument/publishDiagnostics")["diagnostics"], Json::array());
}

TEST(Server, ChecksIncludersAgain) {
  Client client;
  client.folder.write("part.inc", "s_nop 0\n");
  client.open("a.s", TargetLine + ".include \"part.inc\"\n");
  EXPECT_THAT(findingsIn(client.settled("a.s")), IsEmpty());

  client.open("part.inc", "s_nop 0\n");
  client.replace("part.inc", "s_nop", "s_nope");
  const Json unsaved = client.diagnostics("a.s", isNotClean);
  EXPECT_THAT(findingsIn(unsaved), ElementsAre("2 llvm"));
  EXPECT_EQ(unsaved[0]["relatedInformation"][0]["location"]["uri"], client.uri("part.inc"));
  client.close("part.inc");
  client.diagnostics("a.s", isClean);

  client.folder.write("part.inc", "s_nope 0\n");
  client.notify("workspace/didChangeWatchedFiles",
                {{"changes", {{{"uri", client.uri("part.inc")}, {"type", 2}}}}});
  EXPECT_THAT(findingsIn(client.diagnostics("a.s", isNotClean)), ElementsAre("2 llvm"));
}

TEST(Server, AnalysesAFragmentInsideItsIncluder) {
  Client client;
  const std::string fragment = "clear 1\nclear 256\n";
  client.folder.write("part.inc", fragment);
  client.open("a.s", TargetLine + ".macro clear n\nv_mov_b32 v[\\n], 0\n.endm\n.include \"part.inc\"\n");
  client.settled("a.s");
  client.open("part.inc", fragment);
  EXPECT_THAT(findingsIn(client.settled("part.inc")), ElementsAre("2 llvm"));
}

TEST(Server, FollowsTheProjectFileAndTheUsersPick) {
  Client client(Json{{"initializationOptions", {{"target", {{"mcpu", "gfx900"}}}}}});
  const auto awaitTarget = [&](const char* cpu) {
    return client.await("wavelens/analysed",
                        [&](const Json& params) { return params["target"]["cpu"] == cpu; })["target"];
  };
  client.open("a.s", "s_nop 0\n");
  EXPECT_EQ(awaitTarget("gfx900")["origin"], "settings");
  client.folder.write(".wavelens.json", R"({"mcpu": "gfx906"})");
  client.notify("workspace/didChangeWatchedFiles",
                {{"changes", {{{"uri", client.uri(".wavelens.json")}, {"type", 1}}}}});
  EXPECT_EQ(awaitTarget("gfx906")["origin"], ".wavelens.json");
  client.notify("wavelens/setTarget", {{"uri", client.uri("a.s")}, {"cpu", "gfx1100"}});
  EXPECT_EQ(awaitTarget("gfx1100")["waveSize"], 32);
  client.notify("wavelens/setTarget", {{"uri", client.uri("a.s")}, {"cpu", nullptr}});
  EXPECT_EQ(awaitTarget("gfx906")["waveSize"], 64);
}

TEST(Server, AppliesChangedSettings) {
  Client client;
  client.folder.write("inc/part.inc", ".if N != 4\n.err\n.endif\n");
  client.open("a.s", ShortKernel + ".include \"part.inc\"\n");
  client.diagnostics("a.s", isNotClean);
  client.configure(
      Json::parse(R"({"includeDirs": ["inc"], "defsyms": {"N": 4}, "disabledChecks": ["scratch-too-small"],
                                   "limits": {"instructions": "many"}})"));
  client.diagnostics("a.s", isClean);
  EXPECT_THAT(client.await("window/logMessage")["message"].get<std::string>(),
              HasSubstr("limits.instructions"));
}

TEST(Server, CanCheckOnSaveOnly) {
  Client client(Json{{"initializationOptions", {{"checkOn", "save"}}}});
  client.open("a.s", CleanKernel);
  client.settled("a.s");
  client.replace("a.s", "v_mov_b32", "v_mov_b33");
  client.request("textDocument/codeAction", actionsFor(client, "a.s", lineRange(0), Json::object()));
  EXPECT_THAT(findingsIn(client.settled("a.s")), IsEmpty());
  client.save("a.s");
  EXPECT_THAT(findingsIn(client.diagnostics("a.s", isNotClean)), ElementsAre("6 llvm"));
}

TEST(Server, OffersQuickFixes) {
  Client client;
  client.open("a.s", ShortKernel);
  const Json diagnostics = client.settled("a.s");
  EXPECT_EQ(
      client.request("textDocument/codeAction", actionsFor(client, "a.s", lineRange(0), Json::object())),
      Json::array());
  const Json actions =
      client.request("textDocument/codeAction",
                     actionsFor(client, "a.s", diagnostics.at(0)["range"], {{"diagnostics", diagnostics}}));
  EXPECT_EQ(actions.at(0)["kind"], "quickfix");
  client.apply(actions[0]["edit"]);
  EXPECT_EQ(client.text("a.s"), CleanKernel);
}

TEST(Server, FixesAllForOneVersion) {
  Client client(
      Json::parse(R"({"capabilities": {"workspace": {"workspaceEdit": {"documentChanges": true}}}})"));
  client.open("a.s", ShortKernel);
  const Json actions = client.request("textDocument/codeAction",
                                      actionsFor(client, "a.s", lineRange(0), {{"only", {"source.fixAll"}}}));
  ASSERT_EQ(actions.size(), 1U);
  EXPECT_EQ(actions[0]["kind"], "source.fixAll.wavelens");
  EXPECT_EQ(actions[0]["edit"]["documentChanges"][0]["textDocument"]["version"], 1);
  client.apply(actions[0]["edit"]);
  EXPECT_EQ(client.text("a.s"), CleanKernel);
}

TEST(Server, LeavesUnsafeFixesOutOfFixAll) {
  Client client;
  client.open("a.s", Typo);
  const Json params = actionsFor(client, "a.s", lineRange(0), {{"only", {"source.fixAll"}}});
  EXPECT_EQ(client.request("textDocument/codeAction", params).size(), 0U);
}

TEST(Server, EndsRequestsThatWaitForARunawayFile) {
  Client client;
  client.open("a.s", Runaway);
  const Json params = actionsFor(client, "a.s", lineRange(0), Json::object());
  const int cancelled = client.send("textDocument/codeAction", params);
  const int outdated = client.send("textDocument/codeAction", params);
  client.notify("$/cancelRequest", {{"id", cancelled}});
  EXPECT_EQ(client.replyTo(cancelled)["error"]["code"], -32800);
  client.replace("a.s", ".rept 100000", ".rept 0");
  EXPECT_EQ(client.replyTo(outdated)["error"]["code"], -32801);
  EXPECT_THAT(findingsIn(client.settled("a.s")), IsEmpty());
}

TEST(Server, ChecksAgainWhenAnIncludesFolderIsRenamed) {
  Client client;
  client.folder.write("old/part.inc", "s_nop 0\n");
  client.open("a.s", TargetLine + ".include \"new/part.inc\"\n");
  EXPECT_THAT(findingsIn(client.settled("a.s")), ElementsAre("2 llvm"));
  std::filesystem::rename(client.folder.path("old"), client.folder.path("new"));
  client.notify("workspace/didChangeWatchedFiles",
                {{"changes", {{{"uri", client.uri("new")}, {"type", 1}}}}});
  client.diagnostics("a.s", isClean);
}

} // namespace
} // namespace wavelens::testing

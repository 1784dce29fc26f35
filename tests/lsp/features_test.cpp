// The language features through the real server: their wire format, the workspace index, and any request
// anywhere.
#include "lsp/client.h"
#include "text/file_system.h"
#include "text/strings.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <random>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

const std::string Target = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n";

Json merged(Json params, const Json& more) {
  params.update(more);
  return params;
}

Json wholeOf(const std::string& text) {
  return {{"start", positionIn(text, 0)}, {"end", positionIn(text, text.size())}};
}

TEST(Features, RenameCountsUtf16AndRefusesWithTheReason) {
  Client client;
  client.open("a.s", "/* é😀 */ top:\r\ns_branch top\r\nend:\r\n");
  const Json refusal =
      client.reply("textDocument/rename", merged(client.at("a.s", "t^op:"), {{"newName", "end"}}));
  EXPECT_EQ(refusal["error"]["message"], "'end' is already in use at a.s:3.");
  client.apply(
      client.request("textDocument/rename", merged(client.at("a.s", "t^op:"), {{"newName", "again"}})));
  EXPECT_EQ(client.text("a.s"), "/* é😀 */ again:\r\ns_branch again\r\nend:\r\n");
  EXPECT_EQ(client.request("textDocument/semanticTokens/full", client.document("a.s"))["data"][1], 10);
}

TEST(Features, SnippetsSuitTheEditor) {
  for (const bool takesSnippets : {true, false}) {
    Client client(
        {{"capabilities",
          {{"textDocument", {{"completion", {{"completionItem", {{"snippetSupport", takesSnippets}}}}}}}}}});
    client.open("a.s", Target + "kern");
    const Json item = client.request("textDocument/completion", client.at("a.s", "\nkern^"))["items"][0];
    EXPECT_THAT(item["textEdit"]["newText"].get<std::string>(),
                HasSubstr(takesSnippets ? ".globl ${1:fill}" : ".globl fill"));
  }
}

TEST(Features, SettingsTurnLensesAndHintsOff) {
  Client client({{"capabilities", {{"workspace", {{"codeLens", {{"refreshSupport", true}}}}}}}});
  client.open("a.s", Target + "n = 3\nf:\nv_mov_b32 v[n], 0\ns_endpgm\n");
  client.settled("a.s");
  client.await("workspace/codeLens/refresh");
  const Json range = merged(client.document("a.s"), {{"range", wholeOf(client.text("a.s"))}});
  EXPECT_THAT(client.request("textDocument/codeLens", client.document("a.s")).dump(), HasSubstr("4 VGPRs"));
  EXPECT_EQ(client.request("textDocument/inlayHint", range).at(0)["label"], "v3");
  client.configure({{"codeLens", {{"enabled", false}}}, {"inlayHints", {{"registers", false}}}});
  EXPECT_EQ(client.request("textDocument/codeLens", client.document("a.s")), Json::array());
  EXPECT_EQ(client.request("textDocument/inlayHint", range), Json::array());
}

TEST(Features, AMisspeltMnemonicHasAQuickFix) {
  Client client;
  client.open("a.s", Target + "f:\nv_mvo_b32 v0, 0\ns_endpgm\n");
  const Json error = client.settled("a.s").at(0);
  client.apply(client
                   .request("textDocument/codeAction",
                            merged(client.document("a.s"),
                                   {{"range", error["range"]}, {"context", {{"diagnostics", {error}}}}}))
                   .at(0)["edit"]);
  EXPECT_THAT(client.text("a.s"), HasSubstr("v_mov_b32 v0, 0"));
}

TEST(Features, TheCallHierarchyReachesFilesThatAreNotOpen) {
  Client client;
  client.folder.write("a.inc", ".macro inner\n.endm\n.macro outer\n inner\n.endm\n");
  client.open("a.s", ".include \"a.inc\"\nf:\n outer\n");
  const Json item = client.request("textDocument/prepareCallHierarchy", client.at("a.s", "ou^ter")).at(0);
  EXPECT_EQ(item["uri"], client.uri("a.inc"));
  const Json call = client.request("callHierarchy/outgoingCalls", {{"item", item}}).at(0);
  EXPECT_EQ(call["to"]["name"], "inner");
  EXPECT_EQ(call["fromRanges"][0]["start"]["line"], 3);
}

TEST(WorkspaceIndex, ReportsProgressAndFollowsTheDisk) {
  Client client(Client::Uninitialized{});
  client.folder.write("deep/a.s", ".macro first_macro\n.endm\n");
  client.initialize({{"capabilities", {{"window", {{"workDoneProgress", true}}}}}});
  const auto has = [&](const std::string& name) {
    return !client.request("workspace/symbol", {{"query", name}}).empty();
  };
  const auto changed = [&](const std::string& name) {
    client.notify("workspace/didChangeWatchedFiles",
                  {{"changes", {{{"uri", client.uri(name)}, {"type", 2}}}}});
  };
  client.await("$/progress", [](const Json& progress) { return progress["value"]["kind"] == "begin"; });
  client.await("$/progress", [](const Json& progress) { return progress["value"]["kind"] == "end"; });
  EXPECT_TRUE(has("first_macro"));

  client.folder.write("b.ll", "define void @second() {\n}\n");
  changed("b.ll");
  EXPECT_TRUE(eventually([&] { return has("second"); }));
  std::filesystem::remove_all(client.folder.path("deep"));
  changed("deep");
  EXPECT_TRUE(eventually([&] { return !has("first_macro"); }));

  client.open("b.ll", "define void @second() {\n}\n");
  client.replace("b.ll", "second", "unsaved");
  EXPECT_TRUE(eventually([&] { return has("unsaved"); }));
  client.close("b.ll");
  EXPECT_TRUE(eventually([&] { return has("second"); }));
}

TEST(WorkspaceIndex, FindsTheIncluderOfAFragment) {
  Client client(Client::Uninitialized{});
  const std::string fragment = "v_mov_b32 v[acc], 0\n";
  client.folder.write("inc/body.inc", fragment);
  client.folder.write("main.s",
                      Target + "; wavelens: -I inc\nacc = 7\nf:\n.include \"body.inc\"\ns_endpgm\n");
  client.initialize();
  client.open("inc/body.inc", fragment);
  EXPECT_TRUE(eventually([&] {
    return contains(client.request("textDocument/hover", client.at("inc/body.inc", "a^cc")).dump(), "`v7`");
  }));
  EXPECT_EQ(client.request("textDocument/definition", client.at("inc/body.inc", "a^cc")).at(0)["uri"],
            client.uri("main.s"));
}

/// Every position in a reply must be one that the text has. Those in other files are not ours to check.
void requireInside(const Json& value, const std::string& uri, const std::string& text) {
  if (!value.is_structured() || (value.is_object() && value.value("uri", uri) != uri))
    return;
  if (value.contains("character"))
    ASSERT_EQ(positionIn(text, offsetIn(text, value)), value);
  if (value.contains("start"))
    ASSERT_LE(offsetIn(text, value["start"]), offsetIn(text, value["end"]));
  if (value.contains("endLine"))
    ASSERT_LE(value["endLine"], positionIn(text, text.size())["line"]);
  for (const auto& [key, child] : value.items())
    if (!key.starts_with("file:") || key == uri)
      requireInside(child, uri, text);
}

void requireTokensInside(const Json& data, const std::string& text) {
  int line = 0;
  int column = 0;
  for (std::size_t at = 0; at < data.size(); at += 5) {
    column = (data[at] == 0 ? column : 0) + data[at + 1].get<int>();
    line += data[at].get<int>();
    requireInside({{"line", line}, {"character", column + data[at + 2].get<int>()}}, "", text);
  }
}

/// With a piece cut out, and perhaps the end cut off, between whole characters.
std::string randomlyCut(std::string text, std::mt19937& random) {
  const auto boundary = [&](std::size_t at) {
    for (at = std::min(at, text.size()); at < text.size() && (text[at] & 0xC0) == 0x80;)
      ++at;
    return at;
  };
  const std::size_t begin = boundary(random() % (text.size() + 1));
  text.replace(begin, boundary(begin + random() % 60) - begin, random() % 2 == 0 ? "" : "é😀");
  return random() % 2 == 0 ? text : text.substr(0, boundary(random() % (text.size() + 1)));
}

void askEverything(Client& client, const std::string& name, std::mt19937& random) {
  const std::string text = client.text(name);
  const auto anywhere = [&] {
    const bool isWild = random() % 8 == 0;
    const auto lines = std::count(text.begin(), text.end(), '\n') + 1;
    return Json{{"line", random() % (isWild ? 1U << 31 : lines)},
                {"character", random() % (isWild ? 1U << 31 : 36)}};
  };
  const auto ask = [&](const std::string& method, const Json& params) {
    SCOPED_TRACE(concat(method, ' ', params.dump(), " in\n", text));
    const Json reply = client.reply(method, params);
    constexpr int Refused = -32803;
    EXPECT_TRUE(reply.contains("result") || (contains(method, "ename") && reply["error"]["code"] == Refused))
        << reply;
    requireInside(reply.value("result", Json()), client.uri(name), text);
    return reply.value("result", Json());
  };
  for (int place = 0; place < 12; ++place) {
    const Json at = merged(client.document(name), {{"position", anywhere()}, {"newName", "renamed"}});
    for (const char* method : {"hover", "definition", "references", "documentHighlight", "prepareRename",
                               "rename", "signatureHelp", "prepareCallHierarchy"})
      ask(concat("textDocument/", method), at);
    if (place % 4 == 0)
      ask("textDocument/completion", at);
    const Json item{{"uri", client.uri(name)}, {"selectionRange", {{"start", at["position"]}}}};
    for (const char* method : {"callHierarchy/incomingCalls", "callHierarchy/outgoingCalls"})
      ask(method, {{"item", item}});
  }
  const Json within =
      merged(client.document(name), {{"range", {{"start", anywhere()}, {"end", anywhere()}}}});
  for (const char* method : {"documentSymbol", "foldingRange", "documentLink", "codeLens", "inlayHint"})
    ask(concat("textDocument/", method), within);
  requireTokensInside(ask("textDocument/semanticTokens/full", client.document(name))["data"], text);
  requireTokensInside(ask("textDocument/semanticTokens/range", within)["data"], text);
}

TEST(Features, EveryRequestAnywhereInACutFileIsAnsweredInsideIt) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(projectPath("examples")))
    if (languageOfPath(entry.path().native()))
      paths.insert(entry.path());
  ASSERT_GE(paths.size(), 3);
  const char* seed = std::getenv("SEED");
  std::mt19937 random(seed ? parseInteger(seed).value_or(1) : 1);
  Client client({{"initializationOptions", {{"inlayHints", {{"liveRegisters", true}}}}}});
  for (const std::string& path : paths) {
    const std::string name(fileNameOf(path));
    const std::string whole = FileSystem().read(path, ~0U).file->text();
    client.open(name, whole);
    // Each round starts right after an edit, while the analysis is still that of the text before.
    for (int round = 0; round < 3 && !HasFailure(); ++round) {
      askEverything(client, name, random);
      askEverything(client, name, random);
      client.replace(name, std::string(client.text(name)), randomlyCut(whole, random));
    }
    client.close(name);
  }
  EXPECT_EQ(client.stop(), 0);
}

} // namespace
} // namespace wavelens::testing

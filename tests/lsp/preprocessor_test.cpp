// The C preprocessor as an editor sees it.
#include "lsp/client.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::IsEmpty;

const std::string Text = "#include \"a.h\"\n#if N == 2\ns_nop 0\n#else\ns_nop 1\ns_nop 2\n#endif\n";

TEST(PreprocessorInEditor, DimsWhatTheSettingsLeaveOut) {
  Client client(Client::Uninitialized{});
  client.folder.write("a.h", "#define N M\n");
  client.initialize(Json::parse(R"({
    "capabilities": {"textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [1]}}}},
    "initializationOptions": {"target": {"mcpu": "gfx942"}, "defines": {"M": 2}}})"));
  client.open("a.S", Text);
  const Json dimmed = client.settled("a.S").at(0);
  EXPECT_EQ(dimmed["tags"], Json::array({1}));
  EXPECT_EQ(dimmed["range"],
            Json::parse(R"({"start": {"line": 4, "character": 0}, "end": {"line": 5, "character": 7}})"));

  client.open("a.h", "#define N 3\n");
  client.diagnostics(
      "a.S", [](const Json& all) { return all.size() == 1 && all[0]["range"]["start"]["line"] == 2; });
}

TEST(PreprocessorInEditor, SendsNoHintsThatAnEditorCannotDim) {
  Client client(Client::Uninitialized{});
  client.folder.write("a.h", "");
  client.initialize(
      Json::parse(R"({"capabilities": {}, "initializationOptions": {"target": {"mcpu": "gfx942"}}})"));
  client.open("a.S", Text);
  EXPECT_THAT(client.settled("a.S"), IsEmpty());
}

} // namespace
} // namespace wavelens::testing

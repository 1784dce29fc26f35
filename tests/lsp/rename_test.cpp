// A rename reaches every includer that is on disk, whatever the editor has told the server.
#include "lsp/client.h"
#include "text/strings.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace wavelens::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* Header = "tile = 4\n";

std::string includerOf(std::string_view path) { return concat(".include \"", path, "\"\ns_nop tile\n"); }

class RenameOnDisk : public ::testing::Test {
protected:
  /// Returns once the first scan is over, so that what a test writes next is news to the server.
  void start(const Json& parameters = Json::object()) {
    client.folder.write("sizes.inc", Header);
    client.folder.write("indexed.s", "indexed = 1\n");
    client.initialize(parameters);
    client.open("sizes.inc", Header);
    eventually([&] { return !client.request("workspace/symbol", {{"query", "indexed"}}).empty(); });
  }

  Json rename() {
    Json params = client.at("sizes.inc", "t^ile =");
    params["newName"] = "block";
    return client.reply("textDocument/rename", params);
  }

  std::vector<std::string> editedFiles() {
    const Json changes = rename().at("result").at("changes");
    std::vector<std::string> names;
    for (const auto& [uri, edits] : changes.items())
      names.push_back(uri.substr(client.uri("a").size() - 1));
    return names;
  }

  Client client{Client::Uninitialized{}};
};

TEST_F(RenameOnDisk, ReachesFilesThatNobodyReported) {
  client.folder.write("changed.s", "s_nop 0\n");
  client.folder.write("old/moved.s", includerOf("../sizes.inc"));
  start();
  client.folder.write("changed.s", includerOf("sizes.inc"));
  client.folder.write("made.s", includerOf("sizes.inc"));
  fs::rename(client.folder.path("old"), client.folder.path("new"));
  EXPECT_THAT(editedFiles(), ElementsAre("changed.s", "made.s", "new/moved.s", "sizes.inc"));
}

TEST_F(RenameOnDisk, TakesARootThatEndsInASlash) {
  start({{"rootUri", client.uri("a").substr(0, client.uri("a").size() - 1)}});
  client.folder.write("deep/a.s", includerOf("../sizes.inc") + "late = 1\n");
  client.notify("workspace/didChangeWatchedFiles",
                {{"changes", {{{"uri", client.uri("deep/a.s")}, {"type", 1}}}}});
  EXPECT_THAT(editedFiles(), ElementsAre("deep/a.s", "sizes.inc"));
}

TEST_F(RenameOnDisk, WaitsForABatchOfFileEvents) {
  start();
  Json changes;
  for (int i = 0; i < 1000; ++i) {
    client.folder.write(concat('k', i, ".s"), includerOf("sizes.inc"));
    changes.push_back({{"uri", client.uri(concat('k', i, ".s"))}, {"type", 1}});
  }
  client.notify("workspace/didChangeWatchedFiles", {{"changes", changes}});
  EXPECT_EQ(editedFiles().size(), 1001);
}

TEST_F(RenameOnDisk, FollowsLinksAndEditsEachFileOnce) {
  const Folder outside;
  outside.write("far.s", includerOf(client.folder.path("sizes.inc")));
  fs::create_directory_symlink(outside.path(), client.folder.path("linked"));
  fs::create_directory_symlink(".", client.folder.path("loop"));
  client.folder.write("by_folder.s", includerOf("loop/sizes.inc"));
  fs::create_symlink("sizes.inc", client.folder.path("alias.inc"));
  client.folder.write("by_file.s", includerOf("alias.inc"));
  fs::create_symlink("by_file.s", client.folder.path("twin.s"));
  start();
  EXPECT_THAT(editedFiles(), ElementsAre("by_file.s", "by_folder.s", "linked/far.s", "sizes.inc"));
}

TEST_F(RenameOnDisk, FollowsEachIncludersOwnFolders) {
  client.folder.write("deep/a.s",
                      "; wavelens: -I .. -I ../lib\n" + includerOf("middle.h") + ".include \"use.inc\"\n");
  client.folder.write("lib/middle.h", ".include \"sizes.inc\"\n");
  client.folder.write("lib/use.inc", "s_nop tile\n");
  client.folder.write("other/b.s", includerOf("sizes.inc"));
  start();
  EXPECT_THAT(editedFiles(), ElementsAre("deep/a.s", "lib/use.inc", "sizes.inc"));
  client.folder.write("other/.wavelens.json", R"({"includeDirs": [".."]})");
  EXPECT_THAT(editedFiles(), ElementsAre("deep/a.s", "lib/use.inc", "other/b.s", "sizes.inc"));
}

TEST_F(RenameOnDisk, RefusesWhereAFileCannotBeSearched) {
  client.folder.write("huge.s", includerOf("sizes.inc") + std::string(2 << 20, '\n'));
  start({{"initializationOptions", {{"limits", {{"fileMiB", 1}}}}}});
  EXPECT_THAT(rename().at("error").at("message").get<std::string>(), HasSubstr("huge.s is larger"));
}

} // namespace
} // namespace wavelens::testing

// The server among dying workers and failing editors. benchmarks/endurance.py is the long run.
#include "cli/samples.h"
#include "lsp/client.h"
#include "text/strings.h"

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

namespace wavelens::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

/// The process that workers are forked from.
constexpr std::size_t IdleDescendants = 1;

std::ptrdiff_t descriptorsOf(int process) {
  return std::distance(fs::directory_iterator(concat("/proc/", process, "/fd")), {});
}

/// How often its threads have been given the CPU.
std::int64_t wakeUpsOf(int process) {
  std::int64_t total = 0;
  for (const fs::directory_entry& task : fs::directory_iterator(concat("/proc/", process, "/task"))) {
    std::ifstream status(task.path() / "status");
    for (std::string line; std::getline(status, line);)
      if (contains(line, "ctxt_switches:"))
        total += std::stoll(line.substr(line.find(':') + 1));
  }
  return total;
}

bool isIdle(const Client& client) { return descendantsOf(client.server.id()).size() == IdleDescendants; }

Json actionsAtTheTop(const Client& client, const std::string& name) {
  Json params = client.document(name);
  params["range"] = {{"start", positionIn("", 0)}, {"end", positionIn("", 0)}};
  return params;
}

/// Starts a worker that would run for long, lets `vanish` happen, and requires that all processes end.
void expectAllToEnd(Client& client, const std::function<void()>& vanish) {
  client.configure({{"limits", {{"assemblySeconds", 1000}}}});
  client.open("a.s", Runaway);
  std::vector<int> processes;
  ASSERT_TRUE(
      eventually([&] { return (processes = descendantsOf(client.server.id())).size() > IdleDescendants; }));
  vanish();
  client.server.wait();
  EXPECT_TRUE(eventually([&] { return std::none_of(processes.begin(), processes.end(), isAlive); }));
}

TEST(Endurance, NothingOutlivesAnEditorThatClosesItsStreams) {
  Client writer;
  expectAllToEnd(writer, [&] { writer.server.closeInput(); });
  Client reader;
  expectAllToEnd(reader, [&] { reader.server.closeOutput(); });
}

TEST(Endurance, NothingOutlivesTheEditorsProcess) {
  Process editor({"cat"});
  Client client(Json{{"processId", editor.id()}});
  expectAllToEnd(client, [&] { editor.closeInput(); });
}

TEST(Endurance, NothingOutlivesAKilledServer) {
  Client client;
  expectAllToEnd(client, [&] { kill(client.server.id(), SIGKILL); });
}

TEST(Endurance, AnEditorThatStopsReadingLosesNoReply) {
  // Far more in each direction than a pipe holds.
  constexpr int Requests = 3000;
  Client client;
  client.open("a.s", CleanKernel);
  std::vector<int> ids;
  for (int i = 0; i < Requests; ++i) {
    ids.push_back(client.send("textDocument/codeAction", actionsAtTheTop(client, "a.s")));
    if (i % 100 == 0)
      client.replace("a.s", ".text", ".text ");
  }
  client.replace("a.s", "v_mov_b32", "v_mov_b33");
  for (const int id : ids)
    client.replyTo(id);
  EXPECT_THAT(findingsIn(client.settled("a.s")), ElementsAre("6 llvm"));
  EXPECT_EQ(client.stop(), 0);
  EXPECT_TRUE(
      std::ranges::all_of(client.inbox(), [](const Json& message) { return message.contains("method"); }));
}

TEST(Endurance, ResultsComeBackAfterWorkersAreKilled) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same kills on each run
  Client client;
  client.open("a.s", Typo + ".rept 20000\ns_nop 0\n.endr\n");
  for (int round = 0; round < 10; ++round) {
    client.replace("a.s", ".rept", ".rept ");
    const int id = client.send("textDocument/codeAction", actionsAtTheTop(client, "a.s"));
    for (int blow = 0; blow < 4; ++blow) {
      std::this_thread::sleep_for(std::chrono::milliseconds(random() % 10));
      for (const int process : descendantsOf(client.server.id()))
        if (random() % 2 == 0)
          kill(process, SIGKILL);
    }
    EXPECT_TRUE(client.replyTo(id).contains("result"));
    client.diagnostics(
        "a.s", [](const Json& found) { return findingsIn(found) == std::vector<std::string>{"2 llvm"}; });
  }
}

TEST(Endurance, EditsLeaveNoProcessOrDescriptorAndThenTheServerSleeps) {
  Client client;
  client.open("a.s", CleanKernel);
  client.settled("a.s");
  ASSERT_TRUE(eventually([&] { return isIdle(client); }));
  const std::ptrdiff_t descriptors = descriptorsOf(client.server.id());
  for (int edit = 0; edit < 200; ++edit) {
    client.replace("a.s", ".text", ".text ");
    if (edit % 10 == 9)
      client.settled("a.s");
  }
  EXPECT_TRUE(eventually([&] { return isIdle(client) && descriptorsOf(client.server.id()) <= descriptors; }));
#if !__has_feature(thread_sanitizer) // Its own thread wakes up ten times a second.
  EXPECT_TRUE(eventually([&] {
    const std::int64_t before = wakeUpsOf(client.server.id());
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    return wakeUpsOf(client.server.id()) == before;
  }));
#endif
}

} // namespace
} // namespace wavelens::testing

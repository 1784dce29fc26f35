// The scheduler over a stand-in for the engine, whose runs a test can hold back. In its texts, "hold" waits
// until released or cancelled, and "use PATH" depends on another file.
#include "cli/process.h"
#include "lsp/scheduler.h"
#include "text/strings.h"

#include <gtest/gtest.h>

#include <future>
#include <random>

namespace wavelens::lsp {
namespace {

using testing::eventually;

class Scheduling : public ::testing::Test {
protected:
  /// What a run saw, in the words of its one diagnostic: "TEXT+DEPENDENCY'S TEXT@GPU in INCLUDER".
  SnapshotRef analyse(const Request& request) {
    const std::string& text = request.file->text();
    auto snapshot = std::make_shared<Snapshot>(request.file);
    std::string seen = text;
    if (const std::size_t at = text.find("use "); at != std::string::npos) {
      snapshot->dependencies = {text.substr(at + 4)};
      const SourceRef used = request.files.read(snapshot->dependencies[0], 100).file;
      seen += '+' + (used ? used->text() : "");
    }
    seen += request.chosen.cpu.empty() ? "" : '@' + request.chosen.cpu;
    seen += request.includer ? " in " + request.includer->path() : "";
    snapshot->diagnostics.push_back({.message = seen});
    if (text == "doomed" && started == 0)
      snapshot->diagnostics = {{.code = "compiler-crash", .message = "the assembler was killed"}};
    hadPrevious = request.previous != nullptr;
    ++started;
    if (request.previous) {
      auto quick = std::make_shared<Snapshot>(request.file);
      quick->diagnostics = snapshot->diagnostics;
      request.onQuickResult(quick);
    }
    eventually([&] { return !contains(text, "hold") || isReleased || request.cancellation.isCancelled(); });
    cancelled += request.cancellation.isCancelled() ? 1 : 0;
    return snapshot;
  }

  void record(const Scheduler::Result& result) {
    scheduler.ifLatest(result, [&] {
      const std::scoped_lock lock(mutex);
      results[result.document.file->path()].push_back(result);
    });
  }

  void open(const std::string& path, const std::string& text) {
    scheduler.open({.uri = path, .version = ++version, .file = std::make_shared<SourceFile>(path, text)});
  }
  void edit(const std::string& path, const std::string& text) {
    scheduler.edit(std::make_shared<SourceFile>(path, text), ++version);
  }
  std::vector<Scheduler::Result> resultsOf(const std::string& path) {
    const std::scoped_lock lock(mutex);
    return results[path];
  }
  bool comesTo(const std::string& path, const std::string& seen, bool isFinal = true) {
    return eventually([&] {
      const std::vector<Scheduler::Result> all = resultsOf(path);
      return !all.empty() && all.back().isFinal == isFinal &&
             all.back().document.snapshot->diagnostics[0].message == seen;
    });
  }
  std::future<std::optional<Document>> whenAnalysed(const std::string& path, bool needsFinal = false) {
    auto promise = std::make_shared<std::promise<std::optional<Document>>>();
    scheduler.whenAnalysed(
        path, {[promise](std::optional<Document> document) { promise->set_value(std::move(document)); },
               needsFinal});
    return promise->get_future();
  }

  std::atomic<int> started = 0;
  std::atomic<int> cancelled = 0;
  std::atomic<bool> hadPrevious = false;
  std::atomic<bool> isReleased = false;
  std::int64_t version = 0;
  std::mutex mutex;
  std::map<std::string, std::vector<Scheduler::Result>> results;
  Scheduler scheduler{
      {.analyse = [this](const Request& request) { return analyse(request); },
       .onResult = [this](const Scheduler::Result& result) { record(result); },
       .findIncluder = [](const std::string& path) { return path == "/circle.inc" ? path : ""; }},
      2};
};

TEST_F(Scheduling, AnEditCancelsTheRunAndDropsItsResult) {
  open("/a.s", "hold");
  ASSERT_TRUE(eventually([&] { return started == 1; }));
  edit("/a.s", "new");
  ASSERT_TRUE(comesTo("/a.s", "new"));
  ASSERT_TRUE(eventually([&] { return cancelled == 1; }));
  EXPECT_EQ(resultsOf("/a.s").size(), 1U);
}

TEST_F(Scheduling, AQuickResultComesBeforeTheFullPassEnds) {
  open("/a.s", "old");
  ASSERT_TRUE(comesTo("/a.s", "old"));
  edit("/a.s", "hold");
  EXPECT_TRUE(comesTo("/a.s", "hold", /*isFinal=*/false));
  EXPECT_EQ(whenAnalysed("/a.s").get()->file->text(), "hold");
  auto confirmed = whenAnalysed("/a.s", /*needsFinal=*/true);
  EXPECT_EQ(confirmed.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  isReleased = true;
  EXPECT_TRUE(confirmed.get()->isAnalysed());
}

TEST_F(Scheduling, TypingIsNotHeldUpByOtherFiles) {
  open("/a.s", "old");
  ASSERT_TRUE(comesTo("/a.s", "old"));
  for (const char* path : {"/b.s", "/c.s", "/d.s", "/e.s"})
    open(path, "hold");
  edit("/a.s", "new");
  EXPECT_TRUE(comesTo("/a.s", "new"));
}

TEST_F(Scheduling, AChangedDependencyRulesOutThePreviousSnapshot) {
  open("/b.s", "1");
  open("/a.s", "use /b.s");
  ASSERT_TRUE(comesTo("/a.s", "use /b.s+1"));
  scheduler.close("/b.s");
  ASSERT_TRUE(comesTo("/a.s", "use /b.s+"));
  EXPECT_FALSE(hadPrevious);
}

TEST_F(Scheduling, ADependencyThatChangesDuringTheFirstRunIsNotMissed) {
  open("/b.s", "1");
  open("/a.s", "hold use /b.s");
  ASSERT_TRUE(eventually([&] { return started == 2; }));
  edit("/b.s", "2");
  isReleased = true;
  ASSERT_TRUE(comesTo("/a.s", "hold use /b.s+2"));
  EXPECT_EQ(resultsOf("/a.s").size(), 1U);
}

TEST_F(Scheduling, ASaveNoticesFilesThatNobodyWatches) {
  const testing::Folder folder;
  const std::string text = "use " + folder.write("b.s", "1");
  open("/a.s", text);
  ASSERT_TRUE(comesTo("/a.s", text + "+1"));
  scheduler.save("/a.s");
  ASSERT_TRUE(eventually([&] { return resultsOf("/a.s").size() == 2; }));
  EXPECT_EQ(started, 1);
  folder.write("b.s", "22");
  scheduler.save("/a.s");
  EXPECT_TRUE(comesTo("/a.s", text + "+22"));
}

TEST_F(Scheduling, AFragmentFollowsItsIncluder) {
  open("/circle.inc", "part");
  ASSERT_TRUE(comesTo("/circle.inc", "part"));
  open("/a.s", "use /circle.inc");
  ASSERT_TRUE(comesTo("/circle.inc", "part in /a.s"));
  scheduler.pickGpu("/a.s", "gfx942");
  ASSERT_TRUE(comesTo("/circle.inc", "part@gfx942 in /a.s"));
  edit("/a.s", "nothing");
  EXPECT_TRUE(comesTo("/circle.inc", "part"));
}

TEST_F(Scheduling, OnSaveOnlyAWaiterGetsAnAnalysisThatIsNotShown) {
  scheduler.configure({.checkWhileTyping = false});
  open("/a.s", "old");
  ASSERT_TRUE(comesTo("/a.s", "old"));
  edit("/a.s", "new");
  EXPECT_TRUE(whenAnalysed("/a.s").get()->isAnalysed());
  ASSERT_TRUE(comesTo("/a.s", "new"));
  EXPECT_FALSE(resultsOf("/a.s").back().isToBeShown);
  scheduler.save("/a.s");
  EXPECT_TRUE(eventually([&] { return resultsOf("/a.s").back().isToBeShown; }));
}

TEST_F(Scheduling, AResultComesBackByItselfAfterKills) {
  open("/a.s", "doomed");
  EXPECT_TRUE(comesTo("/a.s", "doomed"));
  EXPECT_EQ(started, 2);
}

TEST_F(Scheduling, ClosingReleasesWaiters) {
  open("/a.s", "hold");
  auto waiter = whenAnalysed("/a.s");
  scheduler.close("/a.s");
  EXPECT_FALSE(waiter.get());
}

TEST_F(Scheduling, RandomEventsSettleOnTheLastTextsInOrder) {
  constexpr unsigned Files = 6;
  const auto pathOf = [](unsigned index) { return concat('/', index, ".s"); };
  const auto textOf = [](unsigned index, int step) { return concat(step, index > 0 ? " use /0.s" : ""); };
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same events on each run
  std::vector<std::future<std::optional<Document>>> waiters;
  std::vector<std::string> texts;
  for (unsigned index = 0; index < Files; ++index)
    open(pathOf(index), texts.emplace_back(textOf(index, 0)));
  for (int step = 1; step < 5000; ++step) {
    const unsigned index = random() % Files;
    const unsigned event = random() % 8;
    if (event == 0) {
      scheduler.close(pathOf(index));
      open(pathOf(index), texts[index]);
    } else if (event == 1) {
      scheduler.save(pathOf(index));
    } else if (event == 2) {
      waiters.push_back(whenAnalysed(pathOf(index)));
    } else {
      edit(pathOf(index), texts[index] = textOf(index, step));
    }
  }
  for (unsigned index = 0; index < Files; ++index) {
    ASSERT_TRUE(comesTo(pathOf(index), texts[index] + (index > 0 ? '+' + texts[0] : "")));
    EXPECT_TRUE(std::ranges::is_sorted(resultsOf(pathOf(index)), {},
                                       [](const auto& result) { return result.document.version; }));
  }
  for (auto& waiter : waiters)
    EXPECT_TRUE(waiter.get().value_or(*scheduler.find("/0.s")).snapshot);
}

} // namespace
} // namespace wavelens::lsp

// The open documents, and the threads that keep their snapshots current. A document has one run that counts:
// whatever makes that run pointless cancels it, and a cancelled run's results are dropped.
#pragma once

#include "engine/engine.h"
#include "lsp/document.h"
#include "lsp/file_stamp.h"
#include "lsp/settings.h"

#include <condition_variable>
#include <thread>

namespace wavelens::lsp {

/// Any thread may call it. No call waits for an analysis.
class Scheduler {
public:
  struct Result {
    /// With the text and the version that were analysed, and their snapshot.
    Document document;
    /// From a full pass.
    bool isFinal = false;
    /// False where diagnostics wait for the next save.
    bool isToBeShown = true;
    /// The snapshot has only diagnostics, and the document does not keep it.
    bool isPreview = false;
  };

  /// All three run on analysis threads, without the scheduler's lock.
  struct Hooks {
    std::function<SnapshotRef(const Request&)> analyse;
    std::function<void(const Result&)> onResult;
    /// See Session::findIncludersWith.
    std::function<std::string(const std::string& path)> findIncluder;
  };

  struct Waiter {
    /// Gets nothing if the document is closed first.
    std::function<void(std::optional<Document>)> proceed;
    bool needsFinal = false;
  };

  Scheduler(Hooks hooks, unsigned parallelRuns);
  ~Scheduler();

  void open(const Document& document);
  void edit(const SourceRef& file, std::int64_t version);
  void save(const std::string& path);
  void close(const std::string& path);
  /// Files or folders.
  void changedOnDisk(const std::vector<std::string>& paths);
  /// Empty words take the user's pick back. `features` is as for --mattr, and `runLine` as in Options.
  void pickGpu(const std::string& path, const std::string& cpu, const std::string& features = {},
               const std::string& runLine = {});
  /// Replaces the launches that the user has set for the document.
  void pickLaunches(const std::string& path, const Launches& launches);
  void analyseAgain(const std::string& path);
  void configure(const Settings& settings);
  /// Cancels all runs and starts no more.
  void stop();

  /// Calls `waiter`, now or later, when the document has a snapshot of its text under the current options.
  void whenAnalysed(const std::string& path, Waiter waiter);
  /// Runs `action` under the lock, unless a newer snapshot or a close has come since this one.
  void ifLatest(const Result& result, const std::function<void()>& action) const;

  std::optional<Document> find(const std::string& path) const;
  std::vector<Document> documents() const;
  FileSystem files() const;
  Settings settings() const;

private:
  using Stamps = std::vector<FileStamp>;

  struct Entry {
    Document document;
    Options picked;
    /// The file inside which an `.inc` is analysed.
    std::string includer;
    /// The snapshot's options and dependencies are still as they were.
    bool isReusable = false;
    bool isFinal = false;
    Stamps stamps;
    /// The next result is shown even where only saves are checked.
    bool owesDiagnostics = true;
    bool hasUnsavedEdits = false;
    /// When a run was asked for, by a counter that rises with each; 0 if none is waiting.
    std::uint64_t queuedAt = 0;
    /// The user is typing here.
    bool isUrgent = false;
    std::optional<Cancellation> running;
    /// The run's dependencies are known only when it ends.
    std::set<std::string> changedWhileRunning;
    std::vector<Waiter> waiters;

    bool satisfies(const Waiter& waiter) const {
      return isReusable && document.isAnalysed() && (isFinal || !waiter.needsFinal);
    }
  };

  struct Run {
    Document document;
    Request request;
    std::string includer;
    bool previousIsFinal = false;
    Stamps previousStamps;
  };

  static Stamps stampsOf(const Snapshot& snapshot);

  // Under the lock.
  Entry* entryAt(const std::string& path);
  void schedule(Entry& entry);
  void pick(const std::string& path, const Options& picked);
  void invalidate(Entry& entry);
  void analyseForWaiters(Entry& entry);
  void invalidateDependents(const std::string& path, bool checkNow);
  void updateIncluded(const Entry& includer);
  void cancel(Entry& entry);
  Entry* nextEntry();
  Run start(Entry& entry);

  // On an analysis thread.
  void work();
  void perform(Run& run);
  void pause(std::chrono::milliseconds delay, const Cancellation& cancellation);
  void findIncluder(Run& run) const;
  void preview(const Run& run, const SnapshotRef& snapshot) const;
  void accept(const Run& run, const SnapshotRef& snapshot, bool isFinal);

  const Hooks hooks_;
  const unsigned parallelRuns_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable cancelled_;
  /// By path.
  std::map<std::string, Entry> entries_;
  FileSystem files_;
  Settings settings_;
  std::uint64_t lastQueuedAt_ = 0;
  bool isStopped_ = false;
  /// Last, so that they are joined first.
  std::vector<std::jthread> threads_;
};

} // namespace wavelens::lsp

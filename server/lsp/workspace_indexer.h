// Summarises the workspace's files on a thread of its own, which sleeps unless something has changed.
#pragma once

#include "features/workspace.h"
#include "lsp/file_stamp.h"
#include "lsp/session.h"

#include <atomic>
#include <condition_variable>
#include <thread>

namespace wavelens::lsp {

class WorkspaceIndexer {
public:
  WorkspaceIndexer(Session& session, std::shared_ptr<Workspace> workspace);
  ~WorkspaceIndexer() { stop(); }

  /// These two return at once. A path may be a file or a folder, and may be gone.
  void scanFolders();
  void update(const std::vector<std::string>& paths);
  void stop();

  /// Returns when the summaries are those of the disk as it is now, whatever the editor has told us of it.
  /// Throws Cancelled.
  void scanAndWait(const Cancellation& cancellation);
  /// Brings the summaries of the open documents up to their texts, on the caller's thread.
  void summariseOpenDocuments();
  /// The includer to analyse a fragment in. If a later scan finds a better answer, it is analysed again.
  std::string includerOf(const std::string& path);

private:
  class Progress;

  void work();
  void scan();
  void index(const std::string& path);
  void indexOnDisk(const std::string& path, const FileSystem& files);
  void summariseFile(const syntax::Index& index, const FileSystem& files);
  void linkIncludes(bool isForced);
  void revisitFragments();
  bool isInWorkspace(const std::string& path) const;

  Session& session_;
  const std::shared_ptr<Workspace> workspace_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable scanned_;
  std::set<std::string> changed_;
  /// Requests for a scan are counted, and one scan serves all that came before it began.
  std::uint64_t scansRequested_ = 0;
  std::uint64_t scansServed_ = 0;
  /// Each .wavelens.json that a summary depends on, whether it exists or not.
  std::map<std::string, FileStamp> projectFiles_;
  std::atomic<bool> isStopped_ = false;
  /// The text that each open document's summary was made from.
  std::map<std::string, std::weak_ptr<const SourceFile>> summarised_;
  std::map<std::string, std::string> includersGiven_;

  // Only the thread touches these.
  /// The settings that the summaries were made under: the include folders, and the largest size.
  std::pair<std::vector<std::string>, std::uint64_t> readUnder_;
  /// Of each file whose summary was made from the disk.
  std::map<std::string, FileStamp> stamps_;
  /// Files that the search of the folders does not find, and that some source includes.
  std::set<std::string> includedOnly_;
  std::set<std::string> tooLarge_;
  unsigned progressBars_ = 0;

  std::thread thread_;
};

} // namespace wavelens::lsp

// Summarises the workspace's files on a thread of its own, which sleeps unless something has changed.
#pragma once

#include "features/workspace.h"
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

  /// Brings the summaries of the open documents up to their texts, on the caller's thread.
  void summariseOpenDocuments();
  /// The includer to analyse a fragment in. If a later scan finds a better answer, it is analysed again.
  std::string includerOf(const std::string& path);

private:
  class Progress;

  void work();
  void scan();
  void index(const std::string& path);
  void summariseFile(const syntax::Index& index, const FileSystem& files);
  void revisitFragments();
  bool isInWorkspace(const std::string& path) const;

  Session& session_;
  const std::shared_ptr<Workspace> workspace_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::set<std::string> changed_;
  bool wantsScan_ = false;
  std::atomic<bool> isStopped_ = false;
  /// The text that each open document's summary was made from.
  std::map<std::string, std::weak_ptr<const SourceFile>> summarised_;
  std::map<std::string, std::string> includersGiven_;
  /// What the last scan was made under; only the thread touches it.
  std::optional<std::pair<std::vector<std::string>, Options>> scanned_;
  unsigned scans_ = 0;
  std::thread thread_;
};

} // namespace wavelens::lsp

// From a text to its snapshot: find the target, run LLVM, analyse, check. Both edges go through here.
#pragma once

#include "backend/worker/worker.h"
#include "engine/snapshot.h"
#include "program/fix_set.h"
#include "text/file_system.h"

#include <functional>

namespace wavelens {

struct Request {
  SourceRef file;
  Language language = Language::Assembly;
  /// The command line, or the user's pick in an editor.
  Options chosen;
  /// The editor's settings.
  Options fallback;
  Limits limits;
  FileSystem files;
  /// A file that includes this one. If there is one, this file is analysed inside it.
  SourceRef includer;
  /// The text is the listing of a code object.
  bool isDisassembly = false;

  /// The latest snapshot of an earlier text of this file, if none of its dependencies has changed since.
  SnapshotRef previous;
  /// Where an edit allows it, this gets a snapshot of the new text that took work in proportion to the edit,
  /// before the full pass starts. The full pass confirms it, or corrects what depends on addresses. Where
  /// workgroups may run long, it also gets a snapshot before they have run.
  std::function<void(SnapshotRef)> onQuickResult;
  /// In a large file, this may get diagnostics before that: what is known so far of the edit, and the last
  /// findings on the other lines. Its snapshot has no analysis, so it is only for showing them.
  std::function<void(SnapshotRef)> onPreview;
  Cancellation cancellation;
};

/// Any number of threads may use one engine at once.
class Engine {
public:
  Engine() { workers_.warmUp(); }

  /// Throws Cancelled, and nothing else.
  SnapshotRef analyse(const Request& request);
  /// Those of the snapshot's fixes that may be applied unseen; see safe_fixes.h. It takes as long as an
  /// analysis or more. Of the request only the limits, the other files and the cancellation count. Throws
  /// Cancelled.
  FixSet safeFixes(const Request& request, const Snapshot& snapshot);
  WorkerHost& workers() { return workers_; }

private:
  WorkerHost workers_;
};

} // namespace wavelens

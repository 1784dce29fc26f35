// All that is known about one version of one file. Immutable, so any thread may read it.
#pragma once

#include "analysis/analysis.h"
#include "support/cancellation.h"
#include "target/options.h"

namespace wavelens {

struct Snapshot {
  SourceRef file;
  Language language = Language::Assembly;
  /// False for a file of another architecture. Its program is empty and `analysis.gpu` is null, as they are
  /// for a file that was refused.
  bool isAmdgpu = true;
  /// What all the sources of options came to.
  Options options;
  Analysis analysis;
  /// In the order of their places, without those that the user has silenced.
  std::vector<Diagnostic> diagnostics;
  /// The paths of the other files that the result depends on, whether they exist or not.
  std::vector<std::string> dependencies;

  const Program& program() const { return *analysis.program; }
};

using SnapshotRef = std::shared_ptr<const Snapshot>;

} // namespace wavelens

// The document that a feature is asked about: its text as it is now, and an analysis that may be older.
#pragma once

#include "engine/snapshot.h"
#include "features/workspace.h"

namespace wavelens {

/// A range of some file, which it keeps alive.
struct Place {
  SourceRef file;
  Range range;
};

/// For one request, on one thread.
class Subject {
public:
  /// `snapshot` may be null. `fallback` is the editor's settings.
  Subject(Workspace& workspace, FileSystem files, const SourceRef& file, Language language,
          SnapshotRef snapshot, Options fallback = {});

  const syntax::Index& index() const { return *index_; }
  const SourceFile& file() const { return index_->file(); }
  Language language() const { return index_->language(); }
  Workspace& workspace() const { return workspace_; }
  const FileSystem& files() const { return files_; }
  const Options& options() const;

  /// Null while it is not known.
  const Gpu* gpu() const;
  /// Where ranges and defaults need some GPU.
  const Gpu& gpuOrDefault() const;

  /// The analysis of this very text: the only source of figures. Null if there is none.
  const Snapshot* current() const { return isUpdating_ ? nullptr : latest(); }
  /// Perhaps of an older text; good for finding one's way.
  const Snapshot* latest() const { return snapshot_ && snapshot_->analysis.gpu ? snapshot_.get() : nullptr; }
  bool isUpdating() const { return isUpdating_; }
  /// Between this text and that of latest(); nothing for a range that was edited since.
  std::optional<Range> toLatest(Range range) const;
  std::optional<Range> fromLatest(Range range) const;
  std::optional<Place> placeOf(Location inLatest) const;

  /// This file first, then all that is assembled with it: what it includes, and for an included file, one
  /// includer with all that it includes.
  const std::vector<syntax::IndexRef>& unit() const;
  /// Empty if it is not found.
  std::string pathOfInclude(const syntax::Index& from, std::string_view written) const;

private:
  /// Adds `root` and all that it includes to `found`, unless they are there.
  void addWithIncludes(const syntax::IndexRef& root, std::vector<syntax::IndexRef>& found) const;
  const TextChange& change() const;

  Workspace& workspace_;
  FileSystem files_;
  syntax::IndexRef index_;
  SnapshotRef snapshot_;
  Options fallback_;
  bool isUpdating_;
  mutable std::optional<Options> configured_;
  mutable std::optional<TextChange> change_;
  mutable std::vector<syntax::IndexRef> unit_;
};

} // namespace wavelens

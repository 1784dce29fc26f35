// A document that the editor has open.
#pragma once

#include "engine/snapshot.h"

namespace wavelens::lsp {

/// An open document at one moment. A value, cheap to copy.
struct Document {
  std::string uri;
  std::int64_t version = 0;
  Language language = Language::Assembly;
  SourceRef file;
  /// The latest analysis: null at first, and of an older text after an edit. TextChange::between maps its
  /// offsets to those of `file`.
  SnapshotRef snapshot;

  bool isAnalysed() const { return snapshot && snapshot->file == file; }
};

} // namespace wavelens::lsp

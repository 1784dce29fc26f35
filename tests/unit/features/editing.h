// A feature's test is a text with `^` for the cursor and «» around the ranges that it should give.
#pragma once

#include "features/subject.h"
#include "unit/support/check.h"

namespace wavelens::testing {

class Editing {
public:
  /// The name's extension gives the language.
  explicit Editing(std::string_view marked, std::string_view name = "test.s");

  /// Another file of the workspace.
  Editing& with(std::string_view name, std::string_view text);
  /// Without this, features have the text alone.
  Editing& analysed(const Options& options = on("gfx900"));
  /// Changes the text and leaves the analysis behind.
  Editing& retyped(std::string_view marked);

  Subject subject();
  const std::string& text() const { return file_->text(); }
  /// The text with «» around each range, and the cursor.
  std::string marking(const std::vector<Range>& ranges) const;
  /// The same for the places in this file, then "NAME:LINE" for each of the others.
  std::string marking(const std::vector<Place>& places) const;

  Offset cursor = 0;

private:
  Workspace workspace_;
  FileSystem files_;
  SourceRef file_;
  SnapshotRef snapshot_;
  bool hasCursor_ = false;
};

} // namespace wavelens::testing

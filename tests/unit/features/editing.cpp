#include "unit/features/editing.h"

#include "text/strings.h"

namespace wavelens::testing {
namespace {

Language languageOf(const SourceFile& file) {
  return languageOfPath(file.path()).value_or(Language::Assembly);
}

} // namespace

Editing::Editing(std::string_view marked, std::string_view name)
    : file_(std::make_shared<SourceFile>(normalPath(name, "/tests"), "")) {
  retyped(marked);
}

Editing& Editing::retyped(std::string_view marked) {
  std::string text(marked);
  for (const std::string_view mark : {"«", "»"})
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;)
      text.erase(at, mark.size());
  hasCursor_ = contains(text, "^");
  if (hasCursor_)
    text.erase(cursor = text.find('^'), 1);
  file_ = std::make_shared<SourceFile>(file_->path(), text);
  files_.open(file_);
  return *this;
}

Editing& Editing::with(std::string_view name, std::string_view text) {
  const auto file = std::make_shared<SourceFile>(normalPath(name, "/tests"), std::string(text));
  files_.open(file);
  workspace_.record(file->path(), summarise(syntax::Index(file, languageOf(*file)), {}));
  workspace_.linkIncludes(files_);
  return *this;
}

Editing& Editing::analysed(const Options& options) {
  snapshot_ =
      engine().analyse({.file = file_, .language = languageOf(*file_), .chosen = options, .files = files_});
  return *this;
}

Subject Editing::subject() { return {workspace_, files_, file_, languageOf(*file_), snapshot_}; }

std::string Editing::marking(const std::vector<Range>& ranges) const {
  // At one offset a range closes first, then one opens, and then comes the cursor.
  std::vector<std::tuple<Offset, int, std::string_view>> marks;
  if (hasCursor_)
    marks.emplace_back(cursor, 2, "^");
  for (const Range range : ranges) {
    marks.emplace_back(range.begin, 1, "«");
    marks.emplace_back(range.end, 0, "»");
  }
  std::sort(marks.rbegin(), marks.rend());
  std::string text = file_->text();
  for (const auto& [offset, order, mark] : marks)
    text.insert(offset, mark);
  return text;
}

std::string Editing::marking(const std::vector<Place>& places) const {
  std::vector<Range> here;
  std::string elsewhere;
  for (const auto& [file, range] : places)
    if (file->path() == file_->path())
      here.push_back(range);
    else
      elsewhere += concat(' ', fileNameOf(file->path()), ':', file->lineOf(range.begin) + 1);
  return marking(here) + elsewhere;
}

} // namespace wavelens::testing

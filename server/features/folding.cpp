#include "features/folding.h"

#include "features/outline.h"

namespace wavelens {
namespace {

using Mode = syntax::LexState::Mode;

/// Runs of comments, and YAML by its indentation.
class LineFolder {
public:
  LineFolder(const syntax::Index& index, std::vector<Fold>& folds) : index_(index), folds_(folds) {}

  void fold() {
    index_.forEachLine({0, ~0U}, [&](const syntax::Line& line) {
      read(line);
      ++number_;
    });
    endComment();
    closeUpTo(0);
  }

private:
  void read(const syntax::Line& line) {
    if (line.tokens.empty()
            ? line.state.inComment
            : line.tokens.size() == 1 && line.tokens.front().kind == syntax::TokenKind::Comment) {
      comment_ = Fold{comment_ ? comment_->firstLine : number_, number_, true};
      return;
    }
    endComment();
    if (line.tokens.empty())
      return;
    const Mode mode = line.state.mode;
    const bool isYaml = index_.language() == Language::Mir
                            ? mode == Mode::Code
                            : mode == Mode::HsaMetadata || mode == Mode::PalMetadata;
    const Offset column = line.tokens.front().whole().begin - line.range.begin;
    // An item of a list may start in the column of the list's key.
    const Offset depth =
        2 * column + (index_.slice({line.range.begin + column, line.range.begin + column + 2}) == "- ");
    closeUpTo(isYaml || index_.language() == Language::Mir ? depth : 0);
    if (isYaml)
      open_.emplace_back(depth, number_);
    lastFilled_ = number_;
  }

  void endComment() {
    if (comment_)
      folds_.push_back(*comment_);
    comment_.reset();
  }

  void closeUpTo(Offset depth) {
    for (; !open_.empty() && open_.back().first >= depth; open_.pop_back())
      folds_.push_back({open_.back().second, lastFilled_});
  }

  const syntax::Index& index_;
  std::vector<Fold>& folds_;
  std::uint32_t number_ = 0;
  std::uint32_t lastFilled_ = 0;
  std::optional<Fold> comment_;
  /// The depth and the number of each line whose children are being read.
  std::vector<std::pair<Offset, std::uint32_t>> open_;
};

/// A label's block may run across the end of an `.if`; it is cut there.
std::vector<Fold> properlyNested(std::vector<Fold> folds) {
  std::sort(folds.begin(), folds.end(), [](const Fold& a, const Fold& b) {
    return std::pair(a.firstLine, b.lastLine) < std::pair(b.firstLine, a.lastLine);
  });
  std::vector<Fold> nested;
  std::vector<std::uint32_t> ends;
  for (Fold fold : folds) {
    while (!ends.empty() && ends.back() < fold.firstLine)
      ends.pop_back();
    if (!ends.empty())
      fold.lastLine = std::min(fold.lastLine, ends.back());
    if (fold.lastLine > fold.firstLine && (nested.empty() || nested.back().firstLine != fold.firstLine)) {
      nested.push_back(fold);
      ends.push_back(fold.lastLine);
    }
  }
  return nested;
}

} // namespace

std::vector<Fold> findFolds(const syntax::Index& index) {
  const SourceFile& file = index.file();
  const syntax::Structure& structure = index.structure();
  std::vector<Fold> folds;
  // The closing line stays in view, as a closing brace does.
  const auto addEnclosed = [&](Range range) {
    folds.push_back({file.lineOf(range.begin), std::max(file.lineOf(range.end), 1U) - 1});
  };
  for (const syntax::Region& nest : structure.nests)
    addEnclosed(nest.range);
  // A fold that starts outside a nest and ends inside it would cut the nest short, so it takes the nest in.
  const auto addOpen = [&](Range range) {
    const auto first = std::partition_point(structure.nests.begin(), structure.nests.end(),
                                            [&](const auto& nest) { return nest.range.begin < range.begin; });
    const auto last = std::partition_point(first, structure.nests.end(),
                                           [&](const auto& nest) { return nest.range.begin < range.end; });
    const auto cut = std::find_if(first, last, [&](const auto& nest) { return nest.range.end > range.end; });
    folds.push_back({file.lineOf(range.begin), file.lineOf(cut == last ? range.end : cut->range.end)});
  };
  for (const OutlineItem& item : outlineOf(index)) {
    if (item.kind != OutlineKind::Function)
      continue;
    if (index.language() == Language::Assembly)
      addOpen(item.range);
    else
      addEnclosed(item.range);
    for (const OutlineItem& child : item.children)
      if (child.kind == OutlineKind::Label)
        addOpen(child.range);
  }
  LineFolder(index, folds).fold();
  return properlyNested(std::move(folds));
}

} // namespace wavelens

#include "backend/translation.h"

#include <algorithm>
#include <map>
#include <utility>

namespace wavelens {
namespace {

using Piece = Translation::Piece;

Site partOf(const Piece& piece, Range made) {
  if (piece.made.size() != piece.site.range.size())
    return piece.site;
  const auto map = [&](Offset at) {
    return std::clamp(at, piece.made.begin, piece.made.end) - piece.made.begin + piece.site.range.begin;
  };
  return {{map(made.begin), map(made.end)}, piece.site.context};
}

/// The assembler's contexts and the translation's are two trees, which become one: a macro of the assembler
/// may be defined in an included file, and its body may use macros of the preprocessor.
class Mapper {
public:
  Mapper(Program& program, const Translation& translation, std::vector<SourceRef> files)
      : program_(program), translation_(translation), read_(std::exchange(program.contexts, {Context{}})),
        written_{.contexts = translation.contexts} {
    for (std::size_t id = 1; id < program.files.size(); ++id) {
      const auto known = std::ranges::find(files, program.files[id]->path(), &SourceFile::path);
      fileIds_.push_back(known - files.begin());
      if (known == files.end())
        files.push_back(program.files[id]);
    }
    program.files = std::move(files);
  }

  void run() {
    program_.forEachSite([&](Site& site) {
      if (site != Site{})
        site = map(site);
    });
    for (Expansion& expansion : program_.expansions) {
      const Site body = translation_.siteOf(read_[expansion.context].entry.range);
      expansion.context = entered(expansion.context, translation_.contexts[body.context].file);
    }
    program_.contexts = std::move(joined_);
    std::ranges::stable_sort(program_.sourceLines.marks, {}, [](const SourceMark& mark) {
      return std::pair(mark.site.context, mark.site.range.begin);
    });
    for (Diagnostic& diagnostic : program_.diagnostics)
      map(diagnostic);
  }

private:
  Site map(Site site) {
    if (const FileId file = read_[site.context].file; file != CheckedFile)
      return {site.range, entered(site.context, fileIds_[file])};
    const Site written = translation_.siteOf(site.range);
    return {written.range, inside(site.context, written.context)};
  }

  /// The new id of a context of the assembler, for text that stands in `file`.
  ContextId entered(ContextId id, FileId file) {
    if (const auto known = entered_.find({id, file}); known != entered_.end())
      return known->second;
    joined_.push_back({read_[id].kind, file, map(read_[id].entry)});
    return entered_[{id, file}] = joined_.size() - 1;
  }

  /// The new id of a context of the translation, as the assembler met it inside one of its own. How the
  /// definition of an assembler's macro was included is no part of the way to its body.
  ContextId inside(ContextId outer, ContextId id) {
    const Context& context = translation_.contexts[id];
    if (outer != TopLevel && context.kind != Context::Kind::Macro)
      return entered(outer, context.file);
    if (id == TopLevel)
      return TopLevel;
    if (const auto known = inside_.find({outer, id}); known != inside_.end())
      return known->second;
    const Site entry{context.entry.range, inside(outer, context.entry.context)};
    joined_.push_back({context.kind, context.file, entry});
    return inside_[{outer, id}] = joined_.size() - 1;
  }

  /// Adds the steps through the preprocessor's macros that lie behind one related place.
  void addSteps(Related step, std::vector<Related>& steps) const {
    if (step.location.file != CheckedFile) {
      step.location.file = fileIds_[step.location.file];
      return steps.push_back(std::move(step));
    }
    const std::size_t first = steps.size();
    Site site = translation_.siteOf(step.location.range);
    for (; written_.contexts[site.context].kind == Context::Kind::Macro;
         site = written_.contexts[site.context].entry)
      if (step.isExpansion)
        steps.push_back({written_.spelling(site), "here in the macro", true});
    step.location = written_.spelling(site);
    steps.push_back(std::move(step));
    std::reverse(steps.begin() + static_cast<std::ptrdiff_t>(first), steps.end());
  }

  void map(Diagnostic& diagnostic) const {
    Diagnostic placed = written_.diagnose(translation_.siteOf(diagnostic.range), "", Severity::Error, "");
    if (diagnostic.range != Range{} || !placed.related.empty())
      diagnostic.range = placed.range;
    for (Related& step : diagnostic.related)
      addSteps(std::move(step), placed.related);
    diagnostic.related = std::move(placed.related);
    for (Fix& fix : diagnostic.fixes)
      for (Edit& edit : fix.edits)
        edit.location = edit.location.file == CheckedFile
                            ? written_.spelling(translation_.siteOf(edit.location.range))
                            : Location{fileIds_[edit.location.file], edit.location.range};
  }

  Program& program_;
  const Translation& translation_;
  /// The assembler's contexts, and the new id of each of its files.
  const std::vector<Context> read_;
  std::vector<FileId> fileIds_{CheckedFile};
  /// Only the translation's contexts, to follow a diagnostic out of them.
  const Program written_;
  std::vector<Context> joined_{Context{}};
  std::map<std::pair<ContextId, FileId>, ContextId> entered_;
  std::map<std::pair<ContextId, ContextId>, ContextId> inside_;
};

} // namespace

void Translation::append(std::string_view made, Site site) {
  const auto begin = static_cast<Offset>(text.size());
  text += made;
  pieces.push_back({{begin, static_cast<Offset>(text.size())}, site});
}

Site Translation::siteOf(Range made) const {
  if (pieces.empty())
    return {};
  const auto first = std::min(
      std::ranges::upper_bound(pieces, made.begin, {}, [](const Piece& piece) { return piece.made.end; }),
      pieces.end() - 1);
  const auto after = std::ranges::lower_bound(first + 1, pieces.end(), made.end, {},
                                              [](const Piece& p) { return p.made.begin; });
  return joinSites(contexts, partOf(*first, made), partOf(*(after - 1), made));
}

Site joinSites(std::span<const Context> contexts, Site first, Site last) {
  // A context comes after the one that it is entered from.
  while (first.context != last.context) {
    Site& inner = first.context > last.context ? first : last;
    inner = contexts[inner.context].entry;
  }
  return {{std::min(first.range.begin, last.range.begin), std::max(first.range.end, last.range.end)},
          first.context};
}

void mapBack(Program& program, const Translation& translation, std::vector<SourceRef> files) {
  Mapper(program, translation, std::move(files)).run();
}

} // namespace wavelens

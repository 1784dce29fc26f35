#include "engine/edits/carried_findings.h"

#include <algorithm>
#include <set>

namespace wavelens::edits {
namespace {

std::optional<Range> moved(Range range, const TextChange& change) {
  if (range.end <= change.removed.begin)
    return range;
  const Offset shift = change.inserted.end - change.removed.end;
  return range.begin >= change.removed.end ? std::optional(Range{range.begin + shift, range.end + shift})
                                           : std::nullopt;
}

} // namespace

void carryOver(const Snapshot& previous, Snapshot& now,
               llvm::function_ref<bool(const Diagnostic&)> isAwaited) {
  if (std::ranges::none_of(previous.diagnostics, isAwaited))
    return;
  const TextChange change = TextChange::between(previous.file->text(), now.file->text());
  const std::vector<SourceRef>&oldFiles = previous.program().files, &files = now.program().files;
  const auto placeOf = [&](Location old) -> std::optional<Range> {
    if (old.file == CheckedFile)
      return moved(old.range, change);
    const bool isSame = old.file < files.size() && files[old.file]->path() == oldFiles[old.file]->path();
    return isSame ? std::optional(old.range) : std::nullopt;
  };
  std::set<std::pair<Range, std::string>> renewed;
  for (const Diagnostic& d : now.diagnostics)
    renewed.emplace(d.range, d.code);
  for (const Diagnostic& old : previous.diagnostics) {
    const std::optional<Range> range = isAwaited(old) ? moved(old.range, change) : std::nullopt;
    if (!range || renewed.contains({*range, old.code}))
      continue;
    Diagnostic& kept = now.diagnostics.emplace_back(Diagnostic{old.code, old.severity, *range, old.message});
    kept.rule = old.rule;
    for (const Related& related : old.related)
      if (const std::optional<Range> place = placeOf(related.location))
        kept.related.emplace_back(related).location.range = *place;
  }
  std::ranges::stable_sort(now.diagnostics, {}, [](const Diagnostic& d) { return d.range.begin; });
}

bool hasNewErrors(const Snapshot& previous, const Program& now) {
  if (now.diagnostics.empty())
    return false;
  const TextChange change = TextChange::between(previous.file->text(), now.files[CheckedFile]->text());
  std::set<std::pair<Range, std::string_view>> shown;
  for (const Diagnostic& old : previous.program().diagnostics)
    if (const std::optional<Range> range = moved(old.range, change))
      shown.emplace(*range, old.message);
  return std::ranges::any_of(now.diagnostics, [&](const Diagnostic& d) {
    return d.severity == Severity::Error && !shown.contains({d.range, d.message});
  });
}

} // namespace wavelens::edits

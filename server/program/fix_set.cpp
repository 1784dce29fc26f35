// Fixing everything at once.
#include "program/fix_set.h"

#include <algorithm>
#include <set>

namespace wavelens {
namespace {

/// Edits that merely touch collide too, since their order would be open.
bool collide(const Edit& first, const Edit& second) {
  return first.location.file == second.location.file &&
         second.location.range.begin <= first.location.range.end;
}

bool fits(const std::set<Edit>& taken, const Edit& edit) {
  const auto next = taken.lower_bound(edit);
  if (next != taken.end() && *next == edit)
    return true;
  return (next == taken.end() || !collide(edit, *next)) &&
         (next == taken.begin() || !collide(*std::prev(next), edit));
}

} // namespace

bool isFixable(const Diagnostic& diagnostic) {
  return diagnostic.severity <= Severity::Warning && !diagnostic.fixes.empty();
}

FixSet compatibleFixes(const std::vector<Diagnostic>& diagnostics) {
  FixSet result;
  std::set<Edit> taken;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (!isFixable(diagnostic))
      continue;
    const std::vector<Edit>& edits = diagnostic.fixes.front().edits;
    if (std::all_of(edits.begin(), edits.end(), [&](const Edit& edit) { return fits(taken, edit); })) {
      taken.insert(edits.begin(), edits.end());
      ++result.count;
    }
  }
  for (const Edit& edit : taken)
    result.edits[edit.location.file].push_back(edit);
  return result;
}

std::string withLineEndsOf(const SourceFile& file, std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' && (i == 0 || text[i - 1] != '\r'))
      result += file.lineEnding();
    else
      result += text[i];
  }
  return result;
}

std::string applyEdits(const SourceFile& file, const std::vector<Edit>& edits) {
  std::string text;
  Offset copied = 0;
  for (const Edit& edit : edits) {
    text += file.slice({copied, edit.location.range.begin});
    text += withLineEndsOf(file, edit.text);
    copied = edit.location.range.end;
  }
  return text.append(file.slice({copied, static_cast<Offset>(file.text().size())}));
}

} // namespace wavelens

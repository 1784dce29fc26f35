#include "engine/thinning.h"

#include "diagnostics/codes.h"
#include "text/strings.h"

#include <algorithm>
#include <map>
#include <set>

namespace wavelens {

void removeRepeats(const SourceFile& file, std::vector<Diagnostic>& diagnostics,
                   const std::vector<Diagnostic>& ofTarget) {
  std::set<std::uint32_t> targetLines;
  for (const Diagnostic& diagnostic : ofTarget)
    if (diagnostic.severity == Severity::Error)
      targetLines.insert(file.lineOf(diagnostic.range.begin));
  std::set<std::tuple<Range, Location, std::string, std::string>> seen;
  std::erase_if(diagnostics, [&](const Diagnostic& d) {
    if (!targetLines.empty() && contains(d.message, "target id") &&
        targetLines.contains(file.lineOf(d.range.begin)))
      return true;
    const bool isOnePerPlace = findCode(d.code)->repeats == Repeats::OncePerPlace;
    Location innermost;
    for (const Related& step : d.related)
      innermost = step.isExpansion ? step.location : innermost;
    return !seen.emplace(d.range, innermost, d.code, isOnePerPlace ? "" : d.message).second;
  });
}

void applyLimit(std::vector<Diagnostic>& diagnostics, std::uint64_t most) {
  std::uint64_t faults = 0;
  const auto excess = std::ranges::find_if(diagnostics, [&](const Diagnostic& d) {
    return (faults += d.severity != Severity::Hint ? 1 : 0) > most;
  });
  if (excess == diagnostics.end() || (excess + 1 == diagnostics.end() && excess->code == "limit"))
    return;
  *excess = {"limit", Severity::Error, excess->range,
             concat("more than the limit of ", most, " diagnostics; the rest are not shown")};
  diagnostics.erase(excess + 1, diagnostics.end());
}

void limitHints(std::vector<Diagnostic>& diagnostics, std::uint64_t most) {
  std::map<std::string, std::uint64_t> all, seen;
  for (const Diagnostic& d : diagnostics)
    all[d.code] += d.severity == Severity::Hint ? 1 : 0;
  std::vector<Diagnostic> kept;
  for (Diagnostic& d : diagnostics) {
    const std::uint64_t number = d.severity == Severity::Hint ? ++seen[d.code] : 0;
    if (number > 0 && number == most && all[d.code] > most)
      d.message += concat(" (", all[d.code] - most, " more like this follow, and are not shown)");
    if (number <= most)
      kept.push_back(std::move(d));
  }
  diagnostics = std::move(kept);
}

} // namespace wavelens

#include "engine/safe_fixes.h"

#include "engine/same_code.h"
#include "text/strings.h"

#include <deque>

namespace wavelens {
namespace {

using Diagnostics = std::vector<Diagnostic>;

/// One trial proves all the fixes of a file. More are needed only to single out those that are not safe.
constexpr std::size_t FewestTrials = 8;
constexpr std::size_t MostTrials = 64;
constexpr std::size_t InstructionsTried = 4'000'000;

bool assembles(const Program& program) {
  return std::ranges::count(program.diagnostics, Severity::Error, &Diagnostic::severity) == 0;
}

/// There is no proof without the bytes, or for a GPU that is a guess. A fragment has other bytes in each file
/// that includes it, and we do not know them all.
bool allowsProof(const Snapshot& snapshot) {
  const Program& program = snapshot.program();
  const bool isFragment =
      program.contexts[TopLevel].file != CheckedFile || lowerCase(snapshot.file->path()).ends_with(".inc");
  return snapshot.analysis.gpu && !snapshot.analysis.target.guessed && assembles(program) && !isFragment &&
         !ranOutOfTime(snapshot);
}

/// Where the statements in the bodies of the checked file's macros and repetitions start. One edit there
/// changes every expansion, also those that were right.
std::set<Offset> repeatedStatements(const Program& program) {
  std::set<Offset> starts;
  const auto add = [&](Site site) {
    if (site.context != TopLevel && program.spelling(site).file == CheckedFile)
      starts.insert(site.range.begin);
  };
  for (const Instruction& instruction : program.instructions)
    add(instruction.site);
  for (const Context& context : program.contexts)
    add(context.entry);
  return starts;
}

Diagnostics candidatesOf(const Snapshot& snapshot) {
  Diagnostics candidates;
  for (const Diagnostic& diagnostic : snapshot.diagnostics)
    if (isFixable(diagnostic) && diagnostic.fixes.front().mayBeSafe)
      candidates.push_back(diagnostic);
  if (candidates.empty() || !allowsProof(snapshot))
    return {};
  const std::set<Offset> repeated = repeatedStatements(snapshot.program());
  std::erase_if(candidates, [&](const Diagnostic& diagnostic) {
    return std::ranges::any_of(diagnostic.fixes.front().edits, [&](const Edit& edit) {
      return edit.location.file != CheckedFile || repeated.contains(edit.location.range.begin);
    });
  });
  return candidates;
}

/// A fix may bring more of its own kind to light, as a wait does for the next load, but nothing else.
bool drawsNothingNew(const Snapshot& before, const Snapshot& after, const Diagnostics& fixed) {
  std::map<std::string, int> known = findingsByCode(before);
  return std::ranges::all_of(findingsByCode(after), [&](const auto& count) {
    return count.second <= known[count.first] ||
           std::ranges::count(fixed, count.first, &Diagnostic::code) > 0;
  });
}

/// Into those of the first one's code and the rest, else into halves.
std::pair<Diagnostics, Diagnostics> split(Diagnostics group) {
  auto middle =
      std::ranges::stable_partition(group, [code = group.front().code](const Diagnostic& diagnostic) {
        return diagnostic.code == code;
      }).begin();
  if (middle == group.end())
    middle = group.begin() + std::ssize(group) / 2;
  return {{group.begin(), middle}, {middle, group.end()}};
}

} // namespace

FixSet proveFixes(Request request, const Snapshot& snapshot, const Analyser& analyse) {
  const Target& target = snapshot.analysis.target;
  request.language = snapshot.language;
  request.chosen = snapshot.options;
  std::tie(request.chosen.triple, request.chosen.cpu, request.chosen.features) =
      std::tie(target.triple, target.cpu, target.features);
  const Program& program = snapshot.program();
  const auto areSafe = [&](const Diagnostics& fixed) {
    const SnapshotRef after = analyse(withEdits(request, snapshot, compatibleFixes(fixed).edits));
    // The code generator writes the declarations of MIR.
    return assembles(after->program()) && hasSameCode(program, after->program()) &&
           (program.compilation || onlyRaisesSizes(program, after->program())) &&
           drawsNothingNew(snapshot, *after, fixed);
  };

  Diagnostics proved;
  std::deque<Diagnostics> groups{candidatesOf(snapshot)};
  std::size_t trials =
      std::clamp(InstructionsTried / (program.instructions.size() + 1), FewestTrials, MostTrials);
  for (; trials > 0 && !groups.empty() && !groups.front().empty(); --trials, groups.pop_front()) {
    Diagnostics together = proved;
    together.insert(together.end(), groups.front().begin(), groups.front().end());
    if (areSafe(together)) {
      proved = std::move(together);
    } else if (groups.front().size() > 1) {
      auto [first, second] = split(groups.front());
      groups.push_back(std::move(first));
      groups.push_back(std::move(second));
    }
  }
  return compatibleFixes(proved);
}

} // namespace wavelens

#include "engine/trials.h"

#include "program/fix_set.h"
#include "program/preprocessing.h"

#include <algorithm>

namespace wavelens {
namespace {

/// Each trial is a full analysis, so a large file gets fewer.
constexpr std::size_t MostTrials = 8;
constexpr std::size_t InstructionsTried = 400'000;

} // namespace

bool ranOutOfTime(const Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.diagnostics,
                             [](const Diagnostic& d) { return d.code == "limit" && d.rule == "time"; });
}

std::map<std::string, int> findingsByCode(const Snapshot& snapshot) {
  std::map<std::string, int> counts;
  for (const Diagnostic& diagnostic : snapshot.diagnostics)
    counts[diagnostic.code] += diagnostic.severity <= Severity::Warning ? 1 : 0;
  return counts;
}

Request withEdits(const Request& request, const Snapshot& snapshot,
                  const std::map<FileId, std::vector<Edit>>& edits) {
  std::vector<SourceRef> files = snapshot.program().files;
  for (const auto& [id, inFile] : edits)
    files[id] = std::make_shared<const SourceFile>(files[id]->path(), applyEdits(*files[id], inFile));
  Request changed = request;
  changed.previous = nullptr;
  changed.file = files[CheckedFile];
  for (const SourceRef& file : files) {
    changed.files.open(file);
    if (request.includer && file->path() == request.includer->path())
      changed.includer = file;
  }
  return changed;
}

void tryFixes(const Request& request, Snapshot& snapshot, const Analyser& analyse) {
  if (ranOutOfTime(snapshot))
    return dropUntriedFixes(snapshot);
  std::size_t trials = std::clamp<std::size_t>(
      InstructionsTried / (snapshot.program().instructions.size() + 1), 1, MostTrials);
  const std::map<std::string, int> before = findingsByCode(snapshot);
  for (Diagnostic& diagnostic : snapshot.diagnostics) {
    for (Fix& fix : diagnostic.fixes) {
      if (!fix.needsTrial || trials == 0)
        continue;
      --trials;
      std::map<std::string, int> allowed = before;
      allowed[diagnostic.code] -= diagnostic.severity <= Severity::Warning ? 1 : 0;
      const std::map<std::string, int> after =
          findingsByCode(*analyse(withEdits(request, snapshot, compatibleFixes({{.fixes = {fix}}}).edits)));
      fix.needsTrial =
          std::ranges::any_of(after, [&](const auto& count) { return count.second > allowed[count.first]; });
    }
  }
  dropUntriedFixes(snapshot);
}

void dropUntriedFixes(Snapshot& snapshot) {
  const auto damagesMacro = [&](const Edit& edit) {
    return wouldDamageMacro(snapshot.program(), edit.location);
  };
  for (Diagnostic& diagnostic : snapshot.diagnostics)
    std::erase_if(diagnostic.fixes, [&](const Fix& fix) {
      return fix.needsTrial || std::ranges::any_of(fix.edits, damagesMacro);
    });
}

} // namespace wavelens

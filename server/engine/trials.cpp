#include "engine/trials.h"

#include <algorithm>

namespace wavelens {
namespace {

/// Each trial is a full analysis, so a large file gets fewer.
constexpr std::size_t MostTrials = 8;
constexpr std::size_t InstructionsTried = 400'000;

std::map<std::string, int> countsOf(const std::vector<Diagnostic>& diagnostics) {
  std::map<std::string, int> counts;
  for (const Diagnostic& diagnostic : diagnostics)
    counts[diagnostic.code] += diagnostic.severity <= Severity::Warning ? 1 : 0;
  return counts;
}

Request withEdits(const Request& request, const Snapshot& snapshot, const Fix& fix) {
  std::vector<SourceRef> files = snapshot.program().files;
  std::vector<Edit> edits = fix.edits;
  std::ranges::sort(edits, std::greater{});
  for (const Edit& edit : edits)
    files[edit.location.file] = files[edit.location.file]->edited(edit.location.range, edit.text);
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

} // namespace

void tryFixes(const Request& request, Snapshot& snapshot,
              const std::function<SnapshotRef(const Request&)>& analyse) {
  std::size_t trials = std::clamp<std::size_t>(
      InstructionsTried / (snapshot.program().instructions.size() + 1), 1, MostTrials);
  const std::map<std::string, int> before = countsOf(snapshot.diagnostics);
  for (Diagnostic& diagnostic : snapshot.diagnostics) {
    for (Fix& fix : diagnostic.fixes) {
      if (!fix.needsTrial || trials == 0)
        continue;
      --trials;
      std::map<std::string, int> allowed = before;
      allowed[diagnostic.code] -= diagnostic.severity <= Severity::Warning ? 1 : 0;
      const std::map<std::string, int> after =
          countsOf(analyse(withEdits(request, snapshot, fix))->diagnostics);
      fix.needsTrial =
          std::ranges::any_of(after, [&](const auto& count) { return count.second > allowed[count.first]; });
    }
  }
  dropUntriedFixes(snapshot);
}

void dropUntriedFixes(Snapshot& snapshot) {
  for (Diagnostic& diagnostic : snapshot.diagnostics)
    std::erase_if(diagnostic.fixes, [](const Fix& fix) { return fix.needsTrial; });
}

} // namespace wavelens

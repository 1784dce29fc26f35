#include "features/loop_lens.h"

#include "cycles/words.h"
#include "features/anchors.h"
#include "text/strings.h"

#include <set>

namespace wavelens {
namespace {

std::string titleOf(const cycles::Loop& loop) {
  std::vector<std::string> parts{concat("loop: ", cycles::summaryOf(loop))};
  if (!loop.time)
    parts.push_back(cycles::describe(loop.mix));
  if (loop.time && loop.time->cycles > 0)
    parts.push_back(concat("stalled ", cycles::percent(loop.time->stallCycles / loop.time->cycles)));
  if (loop.time && loop.mix[cycles::Kind::Matrix] > 0)
    parts.push_back(concat("matrix unit ", cycles::percent(loop.time->matrixShare())));
  if (loop.trips)
    parts.push_back(counted(*loop.trips, "trip"));
  return join(parts, " · ");
}

} // namespace

std::vector<CodeLens> getLoopLenses(const Subject& subject) {
  const Snapshot* snapshot = subject.latest();
  if (!snapshot)
    return {};
  std::vector<CodeLens> lenses;
  std::set<Range> taken;
  for (const Function& function : snapshot->analysis.functions) {
    const std::vector<cycles::Loop>& loops = cycles::loopsOf(function);
    for (const cycles::LoopIndex loop : cycles::listingOrderOf(loops)) {
      const auto [file, range] = anchorOf(snapshot->program(), loops[loop].site);
      const std::optional<Range> here = file == CheckedFile ? subject.fromLatest(range) : std::nullopt;
      if (here && here->size() > 0 && taken.insert(*here).second)
        lenses.push_back({*here, subject.current() ? titleOf(loops[loop]) : "updating…", function.name});
    }
  }
  return lenses;
}

} // namespace wavelens

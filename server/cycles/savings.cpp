// What a changed instruction saves: the same run with and without the change.
#include "analysis/block_index.h"
#include "cycles/runner.h"

namespace wavelens::cycles {
namespace {

double cyclesOf(Runner& runner) {
  Listener nobody;
  const unsigned period = runner.settle();
  const Cycles start = runner.pipeline().now();
  for (unsigned trip = 0; trip < period; ++trip)
    runner.runWay(nobody);
  return static_cast<double>(runner.pipeline().now() - start) / period;
}

Cost changed(const Costs& costs, const Change& change) {
  Cost cost = change.wait || change.waitStates ? costs[change.instruction] : Cost{.kind = Kind::Wait};
  if (change.wait)
    cost.wait = change.wait;
  if (change.waitStates)
    cost.idle = *change.waitStates * costs.times.slot();
  return cost;
}

} // namespace

std::optional<double> cyclesSavedBy(const Function& function, std::span<const Change> changes) {
  const Profile& profile = profileOf(function);
  if (profile.blocks.empty() || changes.empty())
    return std::nullopt;
  for (const BlockIndex block : blocksHolding(function, changes[0].instruction)) {
    if (!profile.blocks[block].isOnWay)
      continue;
    const LoopIndex loop = profile.blocks[block].loop;
    Runner runner(function, loop, loopsOf(function));
    Runner unchanged = runner;
    for (const Change& change : changes)
      runner.replace(change.instruction, changed(costsOf(function), change));
    return (loop == NoLoop ? profile.cycles : cyclesOf(unchanged)) - cyclesOf(runner);
  }
  return std::nullopt;
}

} // namespace wavelens::cycles

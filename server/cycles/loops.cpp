// The figures of each loop: a listener that adds up where the cycles of a trip go.
#include "cycles/runner.h"
#include "workgroup/figures.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace wavelens::cycles {
namespace {

/// For each unit, how long it is of no use to another wave.
using Demand = PerUnit<double>;

Unit largestOf(const PerUnit<double>& cycles) {
  return AllUnits[std::ranges::max_element(cycles.values) - cycles.values.begin()];
}

class Totals : public Listener {
public:
  Totals(const Costs& costs, std::span<const Loop> loops, std::span<const Demand> demands)
      : costs_(costs), loops_(loops), demands_(demands) {}

  void onIssue(const Span& span, const Cost& cost) override {
    onBusy(span);
    ++mix[cost.kind];
    if (cost.kind == Kind::Matrix) {
      time.byUnit[Unit::Matrix] += cost.busy;
      demand[Unit::Matrix] += cost.busy;
      demand[Unit::Valu] +=
          costs_.times.afterMfma(cost.issueClass, cost.busy / CyclesPerSlot, IssueClass::Valu);
    } else if (cost.kind != Kind::Wait && cost.kind != Kind::Barrier) {
      // A load also keeps its share of the cache until it completes.
      const double held = 1.0 * cost.bytes * (cost.busy + cost.latency) / costs_.shared.bytesInFlight;
      demand[cost.unit()] += std::max<double>(held, cost.busy != 0 ? cost.busy : cost.issue);
    }
  }

  void onBusy(const Span& span) override { time.byUnit[span.unit] += span.exposed(); }

  void onStall(const Span& span, Cause /*cause*/, InstructionId /*waitsFor*/) override {
    onBusy(span);
    time.stallCycles += span.exposed();
  }

  void onTrips(LoopIndex loop, std::uint64_t trips, Cycles /*start*/, Cycles /*end*/) override {
    const Loop& inner = loops_[loop];
    for (const Kind kind : AllKinds)
      mix[kind] += trips * inner.mix[kind];
    if (!inner.time)
      return;
    time.stallCycles += trips * inner.time->stallCycles;
    for (const Unit unit : AllUnits) {
      time.byUnit[unit] += trips * inner.time->byUnit[unit];
      demand[unit] += trips * demands_[loop][unit];
    }
  }

  void divideBy(unsigned trips) {
    for (const Kind kind : AllKinds)
      mix[kind] /= trips;
    time.stallCycles /= trips;
    for (const Unit unit : AllUnits) {
      time.byUnit[unit] /= trips;
      demand[unit] /= trips;
      time.cycles += time.byUnit[unit];
    }
    time.bound = largestOf(time.byUnit);
  }

  TripTime time;
  PerKind<std::uint64_t> mix;
  Demand demand;

private:
  const Costs& costs_;
  std::span<const Loop> loops_;
  std::span<const Demand> demands_;
};

SharedTime sharedAmong(unsigned waves, const TripTime& alone, const Demand& demand) {
  SharedTime shared{waves, alone.cycles / waves, alone.bound};
  if (const Unit busiest = largestOf(demand); demand[busiest] >= shared.cycles)
    shared = {waves, std::min(demand[busiest], alone.cycles), busiest, true};
  shared.matrixShare = shared.cycles > 0 ? alone.byUnit[Unit::Matrix] / shared.cycles : 0;
  return shared;
}

/// The nearest label of each instruction that has one. The labels of compiled code are in no file.
const llvm::DenseMap<InstructionId, Site>& labelsOf(const Analysis& analysis) {
  return analysis.results.get("labels", [&] {
    llvm::DenseMap<InstructionId, Site> labels;
    const Program& program = *analysis.program;
    for (const Symbol& symbol : program.symbols) {
      if (program.compilation || !symbol.isCode() || symbol.site.range == Range{} ||
          symbol.instruction >= program.sections[symbol.section].end)
        continue;
      Site& site = labels.try_emplace(symbol.instruction, symbol.site).first->second;
      if (program.anchor(symbol.site).begin > program.anchor(site).begin)
        site = symbol.site;
    }
    return labels;
  });
}

/// Those inside it are placed already.
void place(const Function& function, const Region& region, std::span<const Loop> loops, Loop& loop) {
  const FlowGraph& graph = graphOf(function);
  loop.head = region.head;
  loop.outer = region.outer;
  loop.first = loop.last = graph.blocks[region.head].first;
  for (const Node& node : region.nodes) {
    const Block& block = graph.blocks[node.block];
    // A subroutine that the loop calls stands elsewhere.
    if (block.caller != graph.blocks[region.head].caller || block.first == block.end)
      continue;
    loop.first = std::min(loop.first, node.inner == NoLoop ? block.first : loops[node.inner].first);
    loop.last = std::max(loop.last, node.inner == NoLoop ? block.end - 1 : loops[node.inner].last);
  }
  const auto& labels = labelsOf(*function.analysis);
  const auto label = labels.find(loop.first);
  loop.site = label != labels.end() ? label->second : function.program().instructions[loop.first].site;
}

std::vector<Loop> estimateLoops(const Function& function) {
  if (function.first == function.end || !hasLoops(function))
    return {};
  const Regions& regions = regionsOf(function);
  std::vector<Loop> loops(regions.loops.size());
  std::vector<Demand> demands(loops.size());
  for (LoopIndex index = loops.size(); index-- > 0;) {
    Loop& loop = loops[index];
    place(function, regions[index], loops, loop);
    Runner runner(function, index, loops);
    Totals totals(costsOf(function), loops, demands);
    const unsigned period = runner.settle();
    for (unsigned trip = 0; trip < period; ++trip)
      runner.runWay(totals);
    totals.divideBy(period);
    loop.trips = regions[index].trips;
    loop.mix = totals.mix;
    loop.caveats = runner.caveats();
    demands[index] = totals.demand;
    if (!isModelled(function))
      continue;
    loop.time = totals.time;
    if (const std::optional<Occupancy>& occupancy = occupancyOf(function); occupancy && occupancy->waves > 0)
      loop.time->shared = sharedAmong(occupancy->waves, totals.time, totals.demand);
  }
  llvm::DenseSet<InstructionId> heads;
  for (Loop& loop : loops) {
    loop.depth = loop.outer == NoLoop ? 1 : loops[loop.outer].depth + 1;
    loop.isCopy = !heads.insert(graphOf(function).blocks[loop.head].first).second;
  }
  return loops;
}

} // namespace

const std::vector<Loop>& loopsOf(const Function& function) {
  return function.results.get("loop cycles", [&] { return estimateLoops(function); });
}

} // namespace wavelens::cycles

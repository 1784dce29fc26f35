// Takes a pipeline along the way through a region, and round a loop until it has settled.
#pragma once

#include "cycles/pipeline.h"
#include "cycles/regions.h"

#include <map>

namespace wavelens::cycles {

/// A loop directly inside the region has its first trip run, since that may wait for what came before. Its
/// other trips, and the loops inside it, take the time of their own estimate. So a block is run only for its
/// own loop and the next outer one, however deep it lies.
class Runner {
public:
  /// `loops` has the times of those inside the region.
  Runner(const Function& function, LoopIndex region, std::span<const Loop> loops);

  /// Runs another form of an instruction from now on.
  void replace(InstructionId id, const Cost& cost) { replaced_[id] = cost; }
  /// Runs trips until the timing repeats, and gives the number of trips after which it does.
  unsigned settle();
  void runWay(Listener& listener);
  /// Runs the region's own blocks that are not on the way, each after the costliest way to it. The pipeline
  /// stays as it is.
  void runOtherBlocks(Listener& listener) const;

  /// Of the way.
  Caveats caveats() const;
  const Pipeline& pipeline() const { return pipeline_; }

private:
  void runBlock(Pipeline& pipeline, BlockIndex block, BlockIndex next, bool isInner,
                Listener& listener) const;
  void runNode(Pipeline& pipeline, const Node& node, BlockIndex next, Listener& listener) const;
  void skip(Pipeline& pipeline, LoopIndex loop, std::uint64_t trips, Cycles since, Listener& listener) const;
  std::size_t instructionsOnWay(const Region& region, bool withInner) const;

  const FlowGraph& graph_;
  const Costs& costs_;
  const Regions& regions_;
  const Region& region_;
  std::span<const Loop> loops_;
  std::map<InstructionId, Cost> replaced_;
  Pipeline pipeline_;
};

/// How many trips of a loop count in the code around it; nothing if it counts once for want of a number.
std::optional<std::uint64_t> countedTripsOf(const Loop& loop);

} // namespace wavelens::cycles

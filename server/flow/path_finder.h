// The data flow takes every branch both ways, but branches depend on each other. Before a check warns, it
// asks here for a path to the fault whose conditions do not contradict each other.
#pragma once

#include "flow/conditions.h"
#include "flow/graph.h"

#include <functional>
#include <set>

namespace wavelens::flow {

class PathFinder {
public:
  enum class Verdict : std::uint8_t {
    Continue,
    /// The fault starts at this instruction.
    Origin,
    /// No path through this instruction has the fault.
    Safe,
  };
  /// Judges each instruction on the way back. It may count down in `distance`, of which less is never worse.
  using Judge = std::function<Verdict(InstructionId id, unsigned& distance)>;

  struct Query {
    BlockIndex block = 0;
    /// The search starts before this instruction of the block.
    InstructionId from = 0;
    /// The instruction that the data flow takes for the origin.
    InstructionId suspect = 0;
    unsigned distance = 0;
    /// The fault does no harm while no lane is active.
    bool needsActiveLanes = false;
    /// The judge knows what the callees do, and is asked about each call. Otherwise a call ends a path.
    bool judgesCalls = false;
  };

  PathFinder(const Program& program, const FlowGraph& graph, unsigned waveSize, std::size_t instructionCount);

  /// The origin on some possible path; nothing if there is none, or if the search cannot tell.
  std::optional<InstructionId> findOrigin(const Query& query, const Judge& judge);
  /// The `from` of each query for which it could not.
  const std::set<InstructionId>& undecided() const { return undecided_; }

private:
  class Search;

  /// In instructions visited: on the way to an origin, and from there towards the start of the function.
  struct Effort {
    std::size_t toOrigin = 0;
    std::size_t pastOrigin = 0;
  };

  /// As Expressions::writtenBy, for a whole block.
  std::uint64_t writtenIn(BlockIndex id);

  const Program& program_;
  const FlowGraph& graph_;
  Expressions expressions_;
  std::vector<std::optional<std::uint64_t>> written_;
  /// By both ends of an edge: what taking it requires at the start of the first; nothing if it cannot be
  /// taken.
  std::unordered_map<std::uint64_t, std::optional<Conditions>> edges_;
  /// For all searches together, which keeps the work in line with the input.
  Effort left_;
  std::size_t leftForDirect_ = 0;
  std::set<InstructionId> undecided_;
  std::unordered_map<InstructionId, unsigned> timesOutlasted_;
  /// Conditions that are known to be possible at the start of a block, so that later searches can stop there.
  std::unordered_map<BlockIndex, Conditions> reachable_;
};

} // namespace wavelens::flow

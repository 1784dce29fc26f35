// The one search backwards along a function's paths.
#pragma once

#include "flow/graph.h"
#include "support/time_limit.h"

#include <queue>
#include <set>

namespace wavelens::flow {

/// A path that has been followed back to just before the instruction `from` of a block.
template <typename State>
struct Trail {
  BlockIndex block = 0;
  InstructionId from = 0;
  State state;
  /// The highest goes first.
  std::int64_t priority = 0;

  bool operator<(const Trail& other) const { return priority < other.priority; }
};

enum class Step : std::uint8_t { GoOn, DropPath, EndSearch };

/// `walk(Trail&)` takes a trail to the start of its block. A copy then goes to the end of each predecessor,
/// and is kept if `enter(Trail&, BlockIndex cameFrom)` says so, which must bring loops to an end.
template <typename State, typename Walk, typename Enter>
void searchBack(const FlowGraph& graph, std::vector<Trail<State>> starts, Walk walk, Enter enter) {
  for (std::priority_queue<Trail<State>> open({}, std::move(starts)); !open.empty();) {
    checkpoint();
    Trail<State> trail = open.top();
    open.pop();
    const Step step = walk(trail);
    if (step == Step::EndSearch)
      return;
    for (const BlockIndex before :
         step == Step::GoOn ? graph.predecessors[trail.block] : std::span<const BlockIndex>{})
      if (Trail<State> longer{before, graph.blocks[before].end, trail.state}; enter(longer, trail.block))
        open.push(std::move(longer));
  }
}

/// Calls `visit(InstructionId, State&, const Block&)` for the instructions before `from` on every path, until
/// it says false for that path. A block is walked once for each state. True if some path reaches the
/// function's entry. `blocks` are those that hold `from`.
template <typename State, typename Visitor>
bool walkBack(const FlowGraph& graph, std::span<const BlockIndex> blocks, InstructionId from, State state,
              Visitor visit) {
  std::vector<Trail<State>> starts;
  for (const BlockIndex block : blocks)
    starts.push_back({block, from, state});
  std::set<std::pair<BlockIndex, State>> seen;
  bool reachesEntry = false;
  const auto walk = [&](Trail<State>& trail) {
    for (InstructionId id = trail.from; id-- > graph.blocks[trail.block].first;)
      if (!visit(id, trail.state, graph.blocks[trail.block]))
        return Step::DropPath;
    reachesEntry |= trail.block == 0;
    return Step::GoOn;
  };
  searchBack(graph, std::move(starts), walk, [&](Trail<State>& trail, BlockIndex) {
    trail.priority = std::ssize(seen) + 1;
    return seen.emplace(trail.block, trail.state).second;
  });
  return reachesEntry;
}

/// Looks through the whole graph for those blocks, so it is for a few walks.
template <typename State, typename Visitor>
bool walkBack(const FlowGraph& graph, InstructionId from, State state, Visitor visit) {
  std::vector<BlockIndex> blocks;
  for (BlockIndex block = 0; block < graph.blocks.size(); ++block)
    if (graph.blocks[block].holds(from))
      blocks.push_back(block);
  return walkBack(graph, blocks, from, state, visit);
}

} // namespace wavelens::flow

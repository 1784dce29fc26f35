// The one solver for data flow, forwards or backwards.
#pragma once

#include "flow/graph.h"
#include "support/time_limit.h"

#include <queue>

namespace wavelens::flow {

enum class Direction : bool { Forward, Backward };

/// What an edge does to a state, unless an analysis brings its own rule: it adds it to that at its other end.
struct JoinAlong {
  bool operator()(BlockIndex /*from*/, BlockIndex /*to*/, const auto& state, auto& into) const {
    return into.join(state);
  }
};

/// Calls `visit(BlockIndex, State&)`, which takes a state through a block, until nothing changes. Each block
/// is visited, and its last visit has its final state. A default State says nothing, and `join(other)` says
/// whether it grew.
///
/// Only blocks where paths meet keep a state, so straight code costs no memory.
template <typename State, Direction Way = Direction::Forward, typename Visitor, typename Edge = JoinAlong>
void solve(const FlowGraph& graph, Visitor visit, Edge along = {}) {
  const auto count = static_cast<BlockIndex>(graph.blocks.size());
  const Adjacency& inputs = Way == Direction::Forward ? graph.predecessors : graph.successors;
  const Adjacency& outputs = Way == Direction::Forward ? graph.successors : graph.predecessors;
  // From a block to its place in the order of visits, and back.
  const auto turn = [&](BlockIndex n) { return Way == Direction::Forward ? n : count - 1 - n; };
  // A loop may have no block where paths meet, so the target of a back edge keeps a state too.
  const auto keepsState = [&](BlockIndex block) {
    return inputs[block].size() != 1 || turn(inputs[block][0]) >= turn(block);
  };
  std::vector<State> states(count);
  std::vector<bool> isQueued(count, true);
  std::priority_queue<BlockIndex, std::vector<BlockIndex>, std::greater<>> again;
  State state;
  for (BlockIndex unvisited = 0; unvisited < count || !again.empty();) {
    checkpoint();
    const BlockIndex block = turn(again.empty() ? unvisited++ : again.top());
    if (!again.empty())
      again.pop();
    isQueued[block] = false;
    if (keepsState(block))
      state = states[block];
    else
      state = std::exchange(states[block], {});
    visit(block, state);
    for (const BlockIndex next : outputs[block]) {
      const bool grew = along(block, next, std::as_const(state), states[next]);
      if ((grew || !keepsState(next)) && !isQueued[next]) {
        isQueued[next] = true;
        again.push(turn(next));
      }
    }
  }
}

} // namespace wavelens::flow

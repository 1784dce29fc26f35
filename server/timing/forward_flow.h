// The fixed point that both timing checks need: what is still under way at each node, on any path.
#pragma once

#include "analysis/flow_graph.h"
#include "backend/worker/cancellation.h"

#include <functional>
#include <queue>
#include <utility>

namespace wavelens::timing {

/// Calls `visit(NodeId, State&)`, which turns the state at a node's start into that at its end, until nothing
/// changes. The last call for each node has its final state. `State::join(other)` says whether it grew.
///
/// Only nodes where paths meet keep a state, so straight code costs no memory.
template <typename State, typename Visitor>
void flowForward(const FlowGraph& graph, const Cancellation& cancellation, Visitor visit) {
  const auto count = static_cast<NodeId>(graph.nodes.size());
  std::vector<State> atStart(count);
  std::vector<bool> isQueued(count, true);
  std::priority_queue<NodeId, std::vector<NodeId>, std::greater<>> again;
  // A loop that only an unknown jump enters has no such node, so the target of a back edge keeps one too.
  const auto keepsState = [&](NodeId node) {
    return graph.predecessors[node].size() != 1 || graph.predecessors[node][0] >= node;
  };
  State state;
  for (NodeId unvisited = 0; unvisited < count || !again.empty();) {
    cancellation.check();
    const NodeId node = again.empty() ? unvisited++ : again.top();
    if (!again.empty())
      again.pop();
    isQueued[node] = false;
    if (keepsState(node))
      state = atStart[node];
    else
      state = std::exchange(atStart[node], {});
    visit(node, state);
    for (const NodeId successor : graph.successors[node]) {
      const bool grew = atStart[successor].join(state);
      if ((grew || !keepsState(successor)) && !isQueued[successor]) {
        isQueued[successor] = true;
        again.push(successor);
      }
    }
  }
}

} // namespace wavelens::timing

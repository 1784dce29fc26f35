#include "flow/structure.h"

#include "support/cancellation.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace wavelens::flow {

// Cooper, Harvey and Kennedy's algorithm. NoBlock is the root above the entry, and adding one makes it the
// lowest.
Dominators::Dominators(const FlowGraph& graph) : parents_(graph.blocks.size(), NoBlock) {
  for (bool isFirstRound = true, changed = true; std::exchange(changed, isFirstRound); isFirstRound = false) {
    checkCancelled();
    for (BlockIndex block = 1; block < parents_.size(); ++block) {
      std::optional<BlockIndex> common;
      for (BlockIndex other : llvm::reverse(graph.predecessors[block])) {
        if (graph.blocks[block].hasUnknownPredecessor || (isFirstRound && other >= block))
          continue;
        for (common = common.value_or(other); other != *common;) {
          BlockIndex& later = other + 1 > *common + 1 ? other : *common;
          later = parents_[later];
        }
      }
      changed |= std::exchange(parents_[block], common.value_or(NoBlock)) != common.value_or(NoBlock);
    }
  }
}

bool Dominators::dominates(BlockIndex earlier, BlockIndex later) const {
  while (later != NoBlock && later > earlier)
    later = parents_[later];
  return later == earlier;
}

// Inner loops come first, and each is then taken for its head alone. In reverse post-order, a later block
// that leads to a back edge is in that loop, unless it belongs to another tree of the depth-first search.
Loops::Loops(const FlowGraph& graph) : outer_(graph.blocks.size(), NoBlock), isHead_(graph.blocks.size()) {
  std::vector<BlockIndex> merged(outer_.size()), pending;
  std::iota(merged.begin(), merged.end(), 0);
  std::vector<std::vector<BlockIndex>> sideEntries(outer_.size());
  for (BlockIndex head = outer_.size(), treeEnd = head; head-- > 0;) {
    const std::span<const BlockIndex> before = graph.predecessors[head];
    std::ranges::copy_if(before, std::back_inserter(pending),
                         [&](BlockIndex b) { return b >= head && b < treeEnd; });
    isHead_[head] = !pending.empty();
    while (!pending.empty()) {
      BlockIndex block = pending.back();
      pending.pop_back();
      if (block < head)
        sideEntries[head].push_back(block);
      while (merged[block] != block)
        block = merged[block] = merged[merged[block]];
      if (block <= head || block >= treeEnd)
        continue;
      outer_[block] = merged[block] = head;
      llvm::append_range(pending, graph.predecessors[block]);
      llvm::append_range(pending, std::exchange(sideEntries[block], {}));
    }
    if (before.empty() || before.front() >= head)
      treeEnd = head;
  }
}

} // namespace wavelens::flow

#include "flow/structure.h"

#include "support/time_limit.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>
#include <queue>

namespace wavelens::flow {
namespace {

/// Lengauer and Tarjan's algorithm, whose time does not depend on how the loops are tangled. It knows blocks
/// by their numbers in a depth-first search. 0 is a root above the entry and the targets of unknown jumps.
class DominatorSearch {
public:
  explicit DominatorSearch(const FlowGraph& graph) : graph_(graph), numbers_(graph.blocks.size()) {
    nodes_.reserve(numbers_.size() + 1);
    for (BlockIndex root = 0; root < numbers_.size(); ++root)
      numberFrom(root);
  }

  std::vector<BlockIndex> parents() {
    for (Number number = nodes_.size(); number-- > 1;) {
      checkpoint();
      Node& node = nodes_[number];
      node.semi = graph_.blocks[node.block].hasUnknownPredecessor ? 0 : node.parent;
      for (const BlockIndex before : graph_.predecessors[node.block])
        node.semi = std::min(node.semi, nodes_[lowestAbove(numbers_[before])].semi);
      node.nextWaiting = std::exchange(nodes_[node.semi].firstWaiting, number);
      node.ancestor = node.parent;
      for (Number waiting = std::exchange(nodes_[node.parent].firstWaiting, None); waiting != None;
           waiting = nodes_[waiting].nextWaiting) {
        const Number lowest = lowestAbove(waiting);
        nodes_[waiting].dominator = nodes_[lowest].semi < nodes_[waiting].semi ? lowest : node.parent;
      }
    }
    std::vector<BlockIndex> found(numbers_.size());
    for (Node& node : llvm::drop_begin(nodes_)) {
      if (node.dominator != node.semi)
        node.dominator = nodes_[node.dominator].dominator;
      found[node.block] = nodes_[node.dominator].block;
    }
    return found;
  }

private:
  using Number = std::uint32_t;
  static constexpr Number None = ~Number{0};

  struct Node {
    BlockIndex block = NoBlock;
    Number parent = 0;
    /// Its semidominator.
    Number semi = 0;
    /// Among the nodes that are done: a node above it, and the one with the lowest `semi` on the way there.
    Number lowest = 0;
    Number ancestor = None;
    Number dominator = 0;
    /// A list of those that have it for their semidominator, and have no dominator yet.
    Number firstWaiting = None;
    Number nextWaiting = None;
  };

  void numberFrom(BlockIndex root) {
    for (open_.emplace_back(root, 0); !open_.empty();) {
      const auto [block, parent] = open_.back();
      open_.pop_back();
      if (numbers_[block] != 0)
        continue;
      const Number number = numbers_[block] = nodes_.size();
      nodes_.push_back({block, parent, number, number});
      for (const BlockIndex next : graph_.successors[block])
        open_.emplace_back(next, number);
    }
  }

  /// It shortens the way for the next time.
  Number lowestAbove(Number start) {
    for (Number at = start; nodes_[at].ancestor != None && nodes_[nodes_[at].ancestor].ancestor != None;
         at = nodes_[at].ancestor)
      way_.push_back(at);
    for (; !way_.empty(); way_.pop_back()) {
      Node& node = nodes_[way_.back()];
      const Node& above = nodes_[node.ancestor];
      if (nodes_[above.lowest].semi < nodes_[node.lowest].semi)
        node.lowest = above.lowest;
      node.ancestor = above.ancestor;
    }
    return nodes_[start].lowest;
  }

  const FlowGraph& graph_;
  std::vector<Number> numbers_;
  std::vector<Node> nodes_{Node{}};
  std::vector<std::pair<BlockIndex, Number>> open_;
  std::vector<Number> way_;
};

/// The blocks before a loop's head that lead into its middle, with the latest on top.
using SideEntries = std::priority_queue<BlockIndex>;

/// Moves the smaller, so that an entry is not moved again for each loop around it.
void merge(SideEntries& into, SideEntries other) {
  if (into.size() < other.size())
    into.swap(other);
  for (; !other.empty(); other.pop())
    into.push(other.top());
}

} // namespace

Forest::Forest(std::vector<BlockIndex> parents)
    : parents_(std::move(parents)), places_(parents_.size()), sizes_(parents_.size(), 1) {
  // First the place within the parent's tree, then within all.
  std::uint32_t inRoots = 0;
  for (BlockIndex block = parents_.size(); block-- > 0;) {
    std::uint32_t& filled = parents_[block] == NoBlock ? inRoots : sizes_[parents_[block]];
    places_[block] = std::exchange(filled, filled + sizes_[block]);
  }
  for (BlockIndex block = 0; block < parents_.size(); ++block)
    places_[block] += parents_[block] == NoBlock ? 0 : places_[parents_[block]];
}

Dominators::Dominators(const FlowGraph& graph) : tree_(DominatorSearch(graph).parents()) {}

// Inner loops come first, and each is then taken for its head alone. In reverse post-order, a later block
// that leads to a back edge is in that loop, unless it belongs to another tree of the depth-first search.
Loops::Loops(const FlowGraph& graph) : isHead_(graph.blocks.size()) {
  std::vector<BlockIndex> outer(graph.blocks.size(), NoBlock), merged(outer.size()), pending;
  std::iota(merged.begin(), merged.end(), 0);
  std::vector<SideEntries> sideEntries(outer.size());
  for (BlockIndex head = outer.size(), treeEnd = head; head-- > 0;) {
    const std::span<const BlockIndex> before = graph.predecessors[head];
    std::ranges::copy_if(before, std::back_inserter(pending),
                         [&](BlockIndex b) { return b >= head && b < treeEnd; });
    isHead_[head] = !pending.empty();
    SideEntries& entries = sideEntries[head];
    while (!pending.empty()) {
      BlockIndex block = pending.back();
      pending.pop_back();
      if (block < head)
        entries.push(block);
      while (merged[block] != block)
        block = merged[block] = merged[merged[block]];
      if (block <= head || block >= treeEnd)
        continue;
      outer[block] = merged[block] = head;
      llvm::append_range(pending, graph.predecessors[block]);
      merge(entries, std::exchange(sideEntries[block], {}));
      for (; !entries.empty() && entries.top() >= head; entries.pop())
        pending.push_back(entries.top());
    }
    if (before.empty() || before.front() >= head)
      treeEnd = head;
  }
  nest_ = Forest(std::move(outer));
}

} // namespace wavelens::flow

#include "cycles/regions.h"

#include "cycles/costs.h"
#include "cycles/trips.h"
#include "support/time_limit.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace wavelens::cycles {
namespace {

/// Takes inner loops first. Each is then one node of the region around it, so every block is looked at once.
class Builder {
public:
  explicit Builder(const Function& function)
      : function_(function), graph_(graphOf(function)), costs_(costsOf(function)),
        merged_(graph_.blocks.size()), places_(graph_.blocks.size()) {
    std::iota(merged_.begin(), merged_.end(), 0);
  }

  Regions build() {
    listNodes();
    std::vector<RegSet> written(regions_.loops.size());
    for (LoopIndex loop = regions_.loops.size(); loop-- > 0;) {
      Region& region = regions_.loops[loop];
      findWay(region, loop);
      for (const Node& node : region.nodes)
        merged_[node.block] = region.head;
      findExits(region);
      RegSet uncertain;
      for (const Node& node : region.nodes) {
        const RegSet own = node.inner != NoLoop ? written[node.inner] : writtenIn(graph_.blocks[node.block]);
        written[loop].join(own);
        if (node.inner != NoLoop || !node.isCertain)
          uncertain.join(own);
      }
      region.trips = constantTripsOf(function_, region, uncertain,
                                     [&](BlockIndex block) { return nodeOf(block) == region.head; });
    }
    findWay(regions_.outside, NoLoop);
    return std::move(regions_);
  }

private:
  struct Place {
    LoopIndex region = NoLoop;
    std::uint32_t node = Node::None;
  };

  Region& regionOf(LoopIndex loop) { return loop == NoLoop ? regions_.outside : regions_.loops[loop]; }

  void listNodes() {
    const flow::Loops loops(graph_);
    std::vector<LoopIndex> indexes(graph_.blocks.size(), NoLoop);
    const auto indexOf = [&](BlockIndex head) { return head == NoBlock ? NoLoop : indexes[head]; };
    for (BlockIndex block = 0; block < graph_.blocks.size(); ++block) {
      if (loops.loopOf(block) == block) {
        indexes[block] = regions_.loops.size();
        const LoopIndex outer = indexOf(loops.outerLoopOf(block));
        regionOf(outer).nodes.push_back({block, indexes[block]});
        regions_.loops.push_back({.head = block, .outer = outer});
      }
      regionOf(indexOf(loops.loopOf(block))).nodes.push_back({block});
    }
  }

  /// The block that stands for this one: the head of the outermost finished loop around it.
  BlockIndex nodeOf(BlockIndex block) {
    while (merged_[block] != block)
      block = merged_[block] = merged_[merged_[block]];
    return block;
  }

  /// Latencies count, so that a block of loads outweighs the branch around it.
  double weightOf(const Node& node) const {
    if (node.inner != NoLoop) {
      constexpr double Most = 1e30;
      const Region& inner = regions_.loops[node.inner];
      return std::min(Most,
                      inner.nodes[inner.way.back()].weight * static_cast<double>(inner.trips.value_or(1)));
    }
    double weight = 0;
    for (InstructionId id = graph_.blocks[node.block].first; id < graph_.blocks[node.block].end; ++id) {
      const Cost& cost = costs_[id];
      weight += cost.issue + cost.idle + cost.busy + cost.latency;
    }
    return weight;
  }

  void findWay(Region& region, LoopIndex loop) {
    std::vector<Node>& nodes = region.nodes;
    if (nodes.empty())
      return;
    // For each node, the earliest that leads straight to it. The last entry is for the end of a trip.
    std::vector<std::uint32_t> earliest(nodes.size() + 1, Node::None);
    const auto costliestBefore = [&](BlockIndex block, std::uint32_t node) {
      std::uint32_t best = Node::None;
      for (const BlockIndex from : graph_.predecessors[block]) {
        const Place place = places_[nodeOf(from)];
        if (place.region != loop || place.node >= node)
          continue;
        earliest[node] = std::min(earliest[node], place.node);
        if (best == Node::None || nodes[place.node].weight > nodes[best].weight)
          best = place.node;
      }
      return best;
    };
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
      checkpoint();
      Node& node = nodes[i];
      places_[node.block] = {loop, i};
      node.before = costliestBefore(node.block, i);
      node.weight = weightOf(node) + (node.before == Node::None ? 0 : nodes[node.before].weight);
    }
    std::uint32_t last = loop == NoLoop ? Node::None : costliestBefore(region.head, nodes.size());
    if (last == Node::None)
      last = std::ranges::max_element(nodes, {}, &Node::weight) - nodes.begin();
    for (; last != Node::None; last = nodes[last].before) {
      nodes[last].isOnWay = true;
      region.way.push_back(last);
    }
    std::ranges::reverse(region.way);
    for (std::uint32_t i = nodes.size(), reached = earliest.back(); i-- > 0;) {
      nodes[i].isCertain = nodes[i].isOnWay && reached >= i;
      reached = std::min(reached, earliest[i]);
    }
  }

  void findExits(Region& region) {
    for (const Node& node : region.nodes)
      if (node.inner == NoLoop && llvm::any_of(graph_.successors[node.block],
                                               [&](BlockIndex next) { return nodeOf(next) != region.head; }))
        region.exits.push_back(node.block);
  }

  RegSet writtenIn(const Block& block) const {
    RegSet written = block.ending == Block::Ending::Call ? RegSet::between(Reg::Sgpr0, Reg::Vgpr0) : RegSet{};
    for (InstructionId id = block.first; id < block.end; ++id)
      function_.forEachAccess(id, [&](const Access& access) {
        if (access.usage.written)
          written.add(access.registers);
      });
    return written;
  }

  const Function& function_;
  const FlowGraph& graph_;
  const Costs& costs_;
  Regions regions_;
  std::vector<BlockIndex> merged_;
  std::vector<Place> places_;
};

} // namespace

bool hasLoops(const Function& function) {
  const FlowGraph& graph = graphOf(function);
  for (BlockIndex block = 0; block < graph.blocks.size(); ++block)
    if (!graph.predecessors[block].empty() && graph.predecessors[block].back() >= block)
      return true;
  return false;
}

const Regions& regionsOf(const Function& function) {
  return function.results.get("loop nest", [&] { return Builder(function).build(); });
}

} // namespace wavelens::cycles

// The shape of a flow graph: its dominators and its loops.
#pragma once

#include "flow/graph.h"

namespace wavelens::flow {

/// Trees of blocks, in which a parent comes before its children.
class Forest {
public:
  /// NoBlock for a root.
  explicit Forest(std::vector<BlockIndex> parents = {});

  BlockIndex parentOf(BlockIndex block) const { return parents_[block]; }
  /// `block` is `top`, or below it.
  bool isUnder(BlockIndex block, BlockIndex top) const { return places_[block] - places_[top] < sizes_[top]; }

private:
  std::vector<BlockIndex> parents_;
  /// In an order that has each tree in one piece, with its top first.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> sizes_;
};

class Dominators {
public:
  explicit Dominators(const FlowGraph& graph);

  /// The last block before this one on every path to it; NoBlock for the entry, and where an unknown jump may
  /// land.
  BlockIndex parentOf(BlockIndex block) const { return tree_.parentOf(block); }
  /// Every path to `later` goes through `earlier`. A block dominates itself.
  bool dominates(BlockIndex earlier, BlockIndex later) const { return tree_.isUnder(later, earlier); }

private:
  Forest tree_;
};

/// A loop is known by its head: its first block, to which its back edges go. One with several ways in is a
/// loop too.
class Loops {
public:
  explicit Loops(const FlowGraph& graph);

  /// The innermost loop that holds a block, or NoBlock.
  BlockIndex loopOf(BlockIndex block) const { return isHead_[block] ? block : nest_.parentOf(block); }
  /// The loop around a loop, or NoBlock.
  BlockIndex outerLoopOf(BlockIndex head) const { return nest_.parentOf(head); }
  /// Whether a block is in a loop, at any depth.
  bool isIn(BlockIndex block, BlockIndex head) const { return nest_.isUnder(block, head); }

private:
  Forest nest_;
  std::vector<bool> isHead_;
};

} // namespace wavelens::flow

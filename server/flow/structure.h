// The shape of a flow graph: its dominators and its loops.
#pragma once

#include "flow/graph.h"

namespace wavelens::flow {

class Dominators {
public:
  explicit Dominators(const FlowGraph& graph);

  /// The last block before this one on every path to it; NoBlock for the entry, and where an unknown jump may
  /// land.
  BlockIndex parentOf(BlockIndex block) const { return parents_[block]; }
  /// Every path to `later` goes through `earlier`. A block dominates itself.
  bool dominates(BlockIndex earlier, BlockIndex later) const;

private:
  std::vector<BlockIndex> parents_;
};

/// A loop is known by its head: its first block, to which its back edges go. One with several ways in is a
/// loop too.
class Loops {
public:
  explicit Loops(const FlowGraph& graph);

  /// The innermost loop that holds a block, or NoBlock.
  BlockIndex loopOf(BlockIndex block) const { return isHead_[block] ? block : outer_[block]; }
  /// The loop around a loop, or NoBlock.
  BlockIndex outerLoopOf(BlockIndex head) const { return outer_[head]; }

private:
  std::vector<BlockIndex> outer_;
  std::vector<bool> isHead_;
};

} // namespace wavelens::flow

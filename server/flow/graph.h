// The paths through one function, and the tools that every analysis uses on them: one solver for data flow,
// one backward search, dominators and loops, and a test of whether a path is possible. The layer knows
// instructions and blocks, and nothing of functions, declarations or checks.
//
// The value analysis builds the graph, because only values tell a long branch from a return, and which way a
// branch on a constant goes.
#pragma once

#include "program/instruction.h"

#include <span>

namespace wavelens {

/// An index into FlowGraph::blocks, good for one version of a file. blockIdsOf() names blocks across
/// versions.
using BlockIndex = std::uint32_t;
constexpr BlockIndex NoBlock = std::numeric_limits<BlockIndex>::max();

/// Instructions that run one after another. A function's own subroutine has its blocks once for each place
/// that calls it, so an instruction may be in several blocks, and no path returns to the wrong caller.
struct Block {
  enum class Ending : std::uint8_t {
    /// To its successors: a fall-through, a branch, or the way into or out of a subroutine.
    Successors,
    /// A call of another function, known or not, and then the successor.
    Call,
    Return,
    /// A tail call or a chain call.
    Jump,
    /// s_endpgm, or the end of the code.
    End,
    /// A jump that we could not follow.
    Unknown,
  };

  InstructionId first = 0;
  InstructionId end = 0;
  Ending ending = Ending::Successors;
  /// A jump that we could not follow may lead here, with anything in the registers.
  bool hasUnknownPredecessor = false;
  /// Where a conditional branch goes if it is taken and if it is not; NoBlock if values rule that out.
  BlockIndex taken = NoBlock;
  BlockIndex next = NoBlock;
  /// In a copy of a subroutine: the block whose call it was made for.
  BlockIndex caller = NoBlock;

  bool holds(InstructionId id) const { return first <= id && id < end; }
  /// Control goes to another function.
  bool leavesFunction() const {
    return ending == Ending::Call || ending == Ending::Jump || ending == Ending::Return;
  }
};

/// Lists of blocks, one for each block, in one allocation.
struct Adjacency {
  std::vector<std::uint32_t> starts{0};
  std::vector<BlockIndex> targets;

  std::span<const BlockIndex> operator[](BlockIndex block) const {
    return {targets.data() + starts[block], starts[block + 1] - starts[block]};
  }
};

struct FlowGraph {
  /// Those that can be reached, in reverse post-order; the first is the function's entry. Those that only an
  /// unknown jump reaches come after the rest.
  std::vector<Block> blocks;
  Adjacency successors;
  /// In ascending order.
  Adjacency predecessors;
  /// Every jump was followed and every instruction was read.
  bool isComplete = true;
};

} // namespace wavelens

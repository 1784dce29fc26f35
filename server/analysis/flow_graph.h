// The paths through one function. The value analysis builds it, because only values tell a long branch from
// a return, and which way a branch on a constant goes.
#pragma once

#include "program/instruction.h"

#include <span>

namespace wavelens {

/// An index into FlowGraph::nodes.
using NodeId = std::uint32_t;

/// Instructions that run one after another. A function's own subroutine has its nodes once for each place
/// that calls it, so an instruction may be in several nodes, and no path returns to the wrong caller.
struct Node {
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
  /// Where a conditional branch goes if it is taken and if it is not; NoNode if values rule that out.
  NodeId taken = NoNode;
  NodeId next = NoNode;

  static constexpr NodeId NoNode = std::numeric_limits<NodeId>::max();
};

/// Lists of nodes, one for each node, in one allocation.
struct Adjacency {
  std::vector<std::uint32_t> starts{0};
  std::vector<NodeId> targets;

  std::span<const NodeId> operator[](NodeId node) const {
    return {targets.data() + starts[node], starts[node + 1] - starts[node]};
  }
};

struct FlowGraph {
  /// Those that can be reached, in reverse post-order; the first is the function's entry.
  std::vector<Node> nodes;
  Adjacency successors;
  Adjacency predecessors;
  /// Every jump was followed and every instruction was read.
  bool isComplete = true;
};

} // namespace wavelens

// A function's flow graph as it is shown, in the editor and as DOT.
#pragma once

#include "analysis/liveness.h"
#include "cycles/cycles.h"
#include "engine/snapshot.h"

namespace wavelens {

struct FlowPicture {
  struct Node {
    InstructionId first = 0;
    InstructionId end = 0;
    /// Its label, or else its place.
    std::string title;
    /// Only a branch that constants rule out leads here. Such a block has no figures.
    bool isRuledOut = false;
    /// Nothing for a GPU without an estimate.
    std::optional<cycles::BlockTime> time;
    /// The most of each kind within it.
    LiveCounts live;
    cycles::LoopIndex loop = cycles::NoLoop;
    std::vector<const Diagnostic*> findings;
  };

  struct Edge {
    /// Indexes into `nodes`.
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    /// A conditional branch goes this way if it is taken.
    bool isTaken = false;
    bool isRuledOut = false;
  };

  /// The blocks of graphOf(function), with their indexes, and then those that are ruled out.
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

FlowPicture flowPictureOf(const Snapshot& snapshot, const Function& function);

/// A line for each figure: "12 instructions", "~480 cycles, 300 stalled", "live 40v 16a 20s".
std::vector<std::string> describeFigures(const FlowPicture::Node& node);

} // namespace wavelens

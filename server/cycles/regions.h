// A function as loops inside loops, and the way through each that counts.
#pragma once

#include "cycles/cycles.h"

namespace wavelens::cycles {

/// A block of a region, or a whole loop directly inside it.
struct Node {
  static constexpr std::uint32_t None = std::numeric_limits<std::uint32_t>::max();

  /// For a loop, its head.
  BlockIndex block = NoBlock;
  LoopIndex inner = NoLoop;
  /// The node before it on the costliest way to it.
  std::uint32_t before = None;
  bool isOnWay = false;
  /// No way through the region passes it by.
  bool isCertain = false;
  /// A measure of what the way up to its end costs, by which ways are compared.
  double weight = 0;
};

/// A loop, or the code outside all loops.
struct Region {
  /// NoBlock outside loops.
  BlockIndex head = NoBlock;
  LoopIndex outer = NoLoop;
  /// In reverse post-order.
  std::vector<Node> nodes;
  /// The costliest way from the head back to it, or through the function; indexes into `nodes`.
  std::vector<std::uint32_t> way;
  /// Its own blocks from which control may leave it.
  std::vector<BlockIndex> exits;
  std::optional<std::uint64_t> trips;
};

struct Regions {
  /// By their LoopIndex.
  std::vector<Region> loops;
  Region outside;

  const Region& operator[](LoopIndex loop) const { return loop == NoLoop ? outside : loops[loop]; }
};

/// It costs no more than a look at the flow graph.
bool hasLoops(const Function& function);
const Regions& regionsOf(const Function& function);

} // namespace wavelens::cycles

// The estimate of cycles as the editor draws it: one trip of a loop as bars, and the stalls of each line.
#pragma once

#include "cycles/cycles.h"
#include "engine/snapshot.h"

namespace wavelens {

/// "ds_read_b64 on line 57: in flight for 120 cycles, until the wait on line 61".
std::string describeEvent(const Function& function, const cycles::Event& event);

struct LineStall {
  /// From 0.
  std::uint32_t line = 0;
  /// For a macro call, of all within it.
  double cycles = 0;
  /// Of a trip of the innermost loop.
  double share = 0;
};

/// For the lines of the checked file that are in loops, in their order.
std::vector<LineStall> stallsByLine(const Snapshot& snapshot);

} // namespace wavelens

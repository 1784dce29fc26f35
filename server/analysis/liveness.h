// Which registers hold a value that may still be read.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

struct LiveCounts {
  std::uint16_t vgprs = 0;
  std::uint16_t agprs = 0;
  std::uint16_t sgprs = 0;

  bool operator==(const LiveCounts&) const = default;
};

struct Liveness {
  /// Just before each instruction, from Function::first on.
  std::vector<LiveCounts> before;
  /// The most of each kind, which need not be at one instruction.
  LiveCounts peak;
  InstructionId vgprPeakAt = NoInstruction;
};

const Liveness& livenessOf(const Function& function);
/// Which they are, just before one instruction. It solves the whole function again, so ask for few.
RegSet liveBefore(const Function& function, InstructionId id);

/// The ALU instructions, other than compares, whose results no path reads. None unless the function is a
/// kernel that makes no call.
std::vector<InstructionId> unreadWritesOf(const Function& function);

/// "12v 4a 20s".
std::string describe(LiveCounts live);

} // namespace wavelens

// What a function could do without: waits that are stricter than they need be, padding, and writes that
// nothing reads. The checks warn only of what they can prove; this layer is careful the other way round, and
// keeps whatever might be needed. Its trims are right all together, and so is any one of them alone.
#pragma once

#include "timing/counters.h"

namespace wavelens::advice {

/// A lesser form of one instruction.
struct Trim {
  enum class Kind : std::uint8_t { Wait, Padding, Write };

  Kind kind = Kind::Wait;
  InstructionId instruction = NoInstruction;
  /// For a wait: the weakest that serves, or nothing if it can go; and an instruction that needs as much.
  std::optional<timing::Wait> wait;
  InstructionId neededBy = NoInstruction;
  /// For an s_nop: how many wait states it must still give.
  unsigned waitStates = 0;

  bool removes() const { return !wait && waitStates == 0; }
};

/// In the order of the code.
const std::vector<Trim>& trimsOf(const Function& function);

// The parts of trimsOf(). The first takes no account of hazards.
std::vector<Trim> looseWaitsOf(const Function& function);
/// Adds the s_nops in loops, and keeps of all trims as much as draws no hazard.
std::vector<Trim> withoutHazards(const Function& function, const std::vector<Trim>& trims);
/// Leaves the padding that LLVM would, where it is more careful than the search for hazards.
std::vector<Trim> withCaution(const Function& function, std::vector<Trim> trims);

} // namespace wavelens::advice

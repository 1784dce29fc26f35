// Results that never reach what was meant to read them: of compares, of loads, and the carries of sums.
#pragma once

#include "analysis/carries.h"

namespace wavelens {

struct LostCompare {
  InstructionId compare = NoInstruction;
  /// Scc or VccLo.
  Reg flag = Reg::Scc;
  /// What writes the flag again, and what then reads it. With no replacer, the reader is the next
  /// instruction: a branch that tests another flag.
  InstructionId replacer = NoInstruction;
  InstructionId reader = NoInstruction;
  /// The replacer is there for another result, and only happens to write the flag.
  bool isByProduct = false;
};

struct LostLoad {
  InstructionId load = NoInstruction;
  RegRange registers;
  InstructionId overwrite = NoInstruction;
  /// The two are in one block.
  bool isStraight = false;
};

/// An add to the low word of a pointer, with no carry into the high word.
struct HalfAdvance {
  InstructionId add = NoInstruction;
  Reg low = Reg::Sgpr0;
};

/// Each list is in the order of the code, and has an instruction once.
struct LostResults {
  std::vector<LostCompare> compares;
  std::vector<LostLoad> loads;
  std::vector<WrongCarry> carries;
  std::vector<HalfAdvance> halfAdvances;
};

LostResults findLostResults(const Function& function);

} // namespace wavelens

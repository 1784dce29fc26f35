// Finds the uses of registers that a memory operation may still write or read.
#pragma once

#include "timing/counters.h"

namespace wavelens::timing {

/// One operation that a use does not wait for.
struct Conflict {
  enum class Kind : std::uint8_t { Read, OverwritesResult, OverwritesSource, Return };

  InstructionId operation = NoInstruction;
  Queue queue = Queue::Vector;
  Kind kind = Kind::Read;
  RegRange registers;
};

struct MissingWait {
  InstructionId use = NoInstruction;
  /// The first instruction of the straight code that leads to the use.
  InstructionId straightFrom = NoInstruction;
  /// For each counter that is not waited for: the first that we met, and the one that needs the tightest
  /// wait.
  std::vector<Conflict> conflicts;
  /// The weakest wait before the use that serves it, and the uses after it up to the next wait.
  Wait needed;
  /// A later use that makes the wait tighter than this one needs.
  InstructionId tightenedBy = NoInstruction;
};

struct WaitFindings {
  /// In the order of the code. A use may be in a function that this one calls.
  std::vector<MissingWait> missing;
  /// Uses for which the search could not tell whether a path is possible.
  std::set<InstructionId> undecided;
};

WaitFindings findMissingWaits(const FunctionBody& body, const Counters& counters);

} // namespace wavelens::timing

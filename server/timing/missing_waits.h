// Finds the uses of registers that an operation may still write or read, and the instructions that overtake
// an operation which they must follow.
#pragma once

#include "timing/wait_rules.h"

namespace wavelens::timing {

/// One operation that a use does not wait for.
struct Conflict {
  enum class Kind : std::uint8_t { Read, OverwritesResult, OverwritesSource, Return, Overtakes };

  InstructionId operation = NoInstruction;
  Queue queue = Queue::Vector;
  Kind kind = Kind::Read;
  RegRange registers;
  /// For `Overtakes`.
  Effect effect = Effect::None;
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
  /// Each use is so far behind the VALU that tuned kernels do without the wait.
  bool isDistant = true;
};

struct WaitFindings {
  /// In the order of the code. A use may be in a function that this one calls.
  std::vector<MissingWait> missing;
  /// Uses for which the search could not tell whether a path is possible.
  std::set<InstructionId> undecided;
};

WaitFindings findMissingWaits(const Function& function);

} // namespace wavelens::timing

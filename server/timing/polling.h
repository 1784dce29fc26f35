// Finds the loops that wait for memory to change, and read it in a way that may never show the change.
#pragma once

#include "isa/caches.h"
#include "timing/function_body.h"

namespace wavelens::timing {

struct Poll {
  InstructionId load = NoInstruction;
  /// A branch that leaves the loop.
  InstructionId exit = NoInstruction;
  /// By the load's own bits or by an invalidation in the loop. Less than the device.
  Coherence coherence = Coherence::ComputeUnit;
  /// The caches are invalidated for the device just after the loop, so it waits for another workgroup.
  bool acquiresForDevice = false;
};

/// The loops that write no memory, and that only a new value at a fixed address can end.
std::vector<Poll> findCachedPolls(const FunctionBody& body);

} // namespace wavelens::timing

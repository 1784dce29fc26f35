// A function's registers for a view: what arrives in them, and how many are live along the code.
#pragma once

#include "analysis/entry_state.h"
#include "analysis/liveness.h"

namespace wavelens {

struct MappedRegister {
  RegRange registers;
  Input input = Input::Other;
  std::string label;
  /// The first instruction that touches it, else the function.
  Site site;
};

/// The SGPRs and VGPRs that are set on entry, and the SRSRC where the function builds it. They are in the
/// order of their numbers, and the SRSRC may lie over others.
std::vector<MappedRegister> registerMapOf(const Program& program, const Function& function);

struct LivePoint {
  InstructionId instruction = 0;
  LiveCounts counts;
  /// VGPRs plus AGPRs, on a GPU where they share one file and so limit occupancy together.
  std::optional<unsigned> unified;
};

/// The counts before each instruction. A longer function is cut into `mostPoints` stretches, and each gives
/// its highest counts, at the instruction where the vector registers peak.
std::vector<LivePoint> livePointsOf(const Analysis& analysis, const Function& function,
                                    std::size_t mostPoints);

} // namespace wavelens

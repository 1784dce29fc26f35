// Where the registers that scratch depends on are.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

struct Placement {
  /// The first of the four that scratch accesses use.
  std::optional<Reg> srsrc;
  /// Where they arrive.
  std::optional<Reg> gitPointer;
  std::optional<Reg> waveOffset;
  /// Why, such as "wave offset copied from s5 to s1".
  std::vector<std::string> notes;
};

const Placement& placementOf(const Function& function);

} // namespace wavelens

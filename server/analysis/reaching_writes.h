// Which writes a register's value may come from.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

struct ReachingWrites {
  /// In the order of the code. A partial write hides no earlier one.
  std::vector<InstructionId> writes;
  /// On some path nothing has written the register.
  bool fromEntry = false;
};

/// For `reg` just before the instruction `at`. It walks the graph backwards, so ask for few.
ReachingWrites writesReaching(const Program& program, const Function& function, InstructionId at, Reg reg);

} // namespace wavelens

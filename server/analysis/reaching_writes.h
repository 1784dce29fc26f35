// Which writes a register's value may come from.
#pragma once

#include "analysis/analysis.h"

#include <functional>

namespace wavelens {

struct ReachingWrites {
  /// In the order of the code. A partial write hides no earlier one.
  std::vector<InstructionId> writes;
  /// On some path nothing has written the register.
  bool fromEntry = false;
};

/// For `reg` just before the instruction `at`. It walks the graph backwards, so ask for few.
ReachingWrites writesReaching(const Program& program, const Function& function, InstructionId at, Reg reg);

/// How an instruction writes a register, if it does.
std::optional<Usage> writeOf(const Program& program, const Function& function, InstructionId id, Reg reg);

/// Follows a register backwards along every path to `from`. For each instruction, `visit` says which register
/// to follow before it, or that this path ends. True if some path reaches the function's entry.
bool walkBack(const Function& function, InstructionId from, Reg reg,
              const std::function<std::optional<Reg>(InstructionId, Reg)>& visit);

} // namespace wavelens

// Which writes a register's value may come from.
#pragma once

#include "analysis/values.h"

namespace wavelens {

struct ReachingWrites {
  /// In the order of the code. A partial write hides no earlier one.
  std::vector<InstructionId> writes;
  /// On some path nothing has written the register.
  bool fromEntry = false;
};

/// For `reg` just before the instruction `at`. It walks the graph backwards, so ask for few.
ReachingWrites writesReaching(const Function& function, InstructionId at, Reg reg);

/// How an instruction writes a register, if it does.
std::optional<Usage> writeOf(const Function& function, InstructionId id, Reg reg);

/// The registers that have a value on entry: all, where the entry state is not known.
RegSet writtenOnEntry(const Function& function);
/// For each block, those that have one at its start on some path.
const std::vector<RegSet>& writtenBefore(const Function& function);
/// Adds those that an instruction may write.
void addWrites(const Function& function, InstructionId id, RegSet& written);

} // namespace wavelens

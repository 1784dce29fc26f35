// The target's private facts about a machine function. Its headers are not installed, so they are read as
// the `machineFunctionInfo` that MIR would show.
#pragma once

#include "isa/registers.h"

#include <vector>

namespace llvm {
class MachineFunction;
}

namespace wavelens::codegen {

class FunctionInfo {
public:
  explicit FunctionInfo(const llvm::MachineFunction& function);

  /// A key is a path, such as "argumentInfo.dispatchPtr.reg". What is absent is empty, or 0.
  std::string_view text(std::string_view key) const;
  std::uint64_t number(std::string_view key) const;
  RegRange registers(std::string_view key) const;
  /// Every scalar by its key. The items of a list all have the list's key.
  const std::vector<std::pair<std::string, std::string>>& entries() const { return entries_; }

private:
  std::vector<std::pair<std::string, std::string>> entries_;
};

} // namespace wavelens::codegen

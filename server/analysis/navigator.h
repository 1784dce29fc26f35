// Where a jump or a call goes, by the value of its operand.
#pragma once

#include "analysis/code_map.h"
#include "analysis/transfer.h"

namespace wavelens {

struct Destinations {
  /// Labels that are no functions.
  std::vector<InstructionId> local;
  /// By name where they are not in the file.
  std::vector<std::pair<FunctionId, SymbolId>> functions;
  /// Some of the addresses are not known, or are not the start of an instruction.
  bool isOpen = false;
  /// The operand, or the address that a relative jump makes of it.
  Value address;
};

struct Navigator {
  const Program& program;
  const CodeMap& code;
  const Function& function;
  const Transfer& transfer;
  const ValueStore& store;

  /// In the state before the instruction.
  Destinations destinationsOf(InstructionId id, const State& state) const;
};

} // namespace wavelens

// Reads of registers that hold nothing yet, each followed to what it affects.
#pragma once

#include "analysis/analysis.h"

#include <map>

namespace wavelens {

struct UndefinedRead {
  /// From the least to the most that is known to depend on it. From `Memory` on, that is so on every path.
  enum class Effect : std::uint8_t { PartOfResult, Result, Uncertain, Memory, Address, Branch, Exec };

  InstructionId instruction = NoInstruction;
  Reg reg = Reg::Sgpr0;
  /// Only the loop that it is in writes the register.
  bool isOnFirstTrip = false;
  Effect effect = Effect::PartOfResult;
  /// Where that effect is.
  InstructionId affected = NoInstruction;

  bool isHarmful() const { return effect >= Effect::Memory; }
};

/// What a load brings that is no value of the program's, by the load.
using Surplus = std::map<InstructionId, RegRange>;

/// One for each word that is read, in the order of the code. None unless the function's entry state is known
/// in full.
std::vector<UndefinedRead> findUndefinedReads(const Function& function, const Surplus& surplus = {});

} // namespace wavelens

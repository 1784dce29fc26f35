// What a function needs set up for scratch, and the walk from a use back to the write that spoiled it.
// Overwriting something that is never needed again is therefore never found.
#pragma once

#include "analysis/values.h"

namespace wavelens {

/// What a function needs from its caller, itself or through its callees.
struct ScratchNeeds {
  /// Each is an instruction that shows it.
  InstructionId srsrc = NoInstruction;
  InstructionId flatScratch = NoInstruction;
  bool stackPointer = false;
};

const ScratchNeeds& scratchNeedsOf(const Function& function);

/// A write that destroyed something.
struct Clobber {
  InstructionId write = NoInstruction;
  Reg reg = Reg::Sgpr0;
  /// The instructions that read `reg` afterwards, expecting the old value.
  std::vector<InstructionId> readers;
};

class ClobberSearch {
public:
  explicit ClobberSearch(const Function& function)
      : program_(function.program()), function_(function), facts_(valuesOf(function)) {}

  /// The earliest write over `what` from which the value in `reg` before `use` may come, through copies.
  std::optional<Clobber> findClobber(InstructionId use, Reg reg, Loss::Of what);
  /// In MIR that fixes the SRSRC's place, the prologue is generated, and the fault is in the choice of place.
  Site siteOfWrite(InstructionId write) const;

protected:
  /// Each search may walk the whole function, and the first few find the causes of the rest.
  static constexpr unsigned MostSearches = 32;

  /// Null for a return, or a callee that we cannot see.
  const ScratchNeeds* needsOfCallee(const CallOrReturn& call) const;
  /// The access that a callee makes with what the call hands it.
  InstructionId accessOfCallee(const CallOrReturn& call) const;

  const Program& program_;
  const Function& function_;
  const ValueFacts& facts_;
  unsigned searches_ = 0;

private:
  std::optional<Reg> copiedFrom(InstructionId id, Reg reg) const;
};

} // namespace wavelens

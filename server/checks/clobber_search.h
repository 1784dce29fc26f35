// What the checks on scratch set-up share: the walk from a use back to the write that spoiled it.
#pragma once

#include "checks/clobber.h"

namespace wavelens {

class ClobberSearch {
public:
  ClobberSearch(const Checker& checker, const Function& function, const std::vector<Needs>& needs)
      : checker_(checker), program_(checker.program), function_(function), facts_(*function.values),
        needs_(needs) {}

  /// The earliest write over `what` from which the value in `reg` before `use` may come, through copies.
  std::optional<Clobber> findClobber(InstructionId use, Reg reg, Loss::Of what);

protected:
  /// Each search may walk the whole function, and the first few find the causes of the rest.
  static constexpr unsigned MostSearches = 32;

  /// In MIR that fixes the SRSRC's place, the prologue is generated, and the fault is in the choice of place.
  Site siteOfWrite(InstructionId write) const;
  /// Null for a return, or a callee that we cannot see.
  const Needs* needsOfCallee(const Departure& departure) const;
  /// The access that a callee makes with what the departure hands it.
  InstructionId accessOfCallee(const Departure& departure) const;

  const Checker& checker_;
  const Program& program_;
  const Function& function_;
  const ValueFacts& facts_;
  const std::vector<Needs>& needs_;
  unsigned searches_ = 0;

private:
  std::optional<Reg> copiedFrom(InstructionId id, Reg reg) const;
};

} // namespace wavelens

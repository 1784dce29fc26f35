// The search for hazards lets some things pass that LLVM pads, because the manuals or shipped kernels do
// without. That is right for a warning, but advice must not take such padding away.
#include "advice/advice.h"

#include <map>

namespace wavelens::advice {
namespace {

/// In instructions: how far such a rule reaches, and how far the result of a matrix instruction may be away.
constexpr InstructionId Near = 5, MatrixReach = 20;

/// Whether LLVM may pad between this instruction and a use of these results of it.
bool isTouchy(const Function& function, const OpcodeInfo& info, const Access& result) {
  if (!info.is(Trait::Valu))
    return result.registers.first == Reg::M0 || (info.is(Trait::Salu) && result.registers.overlaps(Exec));
  const bool isOddVector = info.is(Trait::Vop3p) || info.is(Trait::Sdwa) || info.has(Role::OpSel);
  return isScalar(result.registers.first) ||
         (isOddVector && info.matrix.unit == Matrix::Unit::None && function.gpu->cdna != Cdna::None);
}

/// The wait states that are left of each s_nop that has a trim.
using Trimmed = std::map<InstructionId, unsigned>;

unsigned statesOfNop(const Function& function, InstructionId id) {
  const Program& program = function.program();
  return program.immediate(program.instructions[id], Role::Simm16).value_or(0) % function.gpu->longestNop + 1;
}

class Surroundings {
public:
  Surroundings(const Function& function, const Trimmed& trimmed, InstructionId id)
      : function_(function), code_(function.program().instructions), trimmed_(trimmed), id_(id) {}

  /// How many wait states LLVM may want of this instruction, at most.
  unsigned wantedStates() const {
    unsigned wanted = 0;
    for (InstructionId before = id_ - std::min(id_ - function_.first, Near); before < id_; ++before)
      for (InstructionId after = id_ + 1; after < std::min(function_.end, id_ + Near + 1); ++after)
        wanted = std::max(wanted, statesBetween(before, after) -
                                      std::min(statesBetween(before, after), othersBetween(before, after)));
    return wanted;
  }

  /// The search counts the time for which a matrix instruction holds others back, and LLVM does not.
  bool restsOnMatrixTimes() const {
    bool hasOthers = false;
    for (InstructionId before = id_; before-- > id_ - std::min(id_ - function_.first, MatrixReach);) {
      if (isMatrix(before))
        return hasOthers || (before > function_.first && isMatrix(before - 1));
      hasOthers |= !code_[before].info().is(Operation::Nop);
    }
    return false;
  }

private:
  bool isMatrix(InstructionId id) const { return code_[id].info().matrix.unit != Matrix::Unit::None; }

  /// Waits may be removed too, so they do not count.
  unsigned othersBetween(InstructionId before, InstructionId after) const {
    unsigned count = 0;
    for (InstructionId id = before + 1; id < after; ++id)
      count += id == id_ || code_[id].info().isWait() ? 0
               : !code_[id].info().is(Operation::Nop) ? 1
               : trimmed_.contains(id)                ? trimmed_.at(id)
                                                      : statesOfNop(function_, id);
    return count;
  }

  unsigned statesBetween(InstructionId before, InstructionId after) const {
    const OpcodeInfo &first = code_[before].info(), &second = code_[after].info();
    // Padding between two accesses ends a clause, and that after GDS is for an erratum.
    unsigned states = (first.memory.queue && second.memory.queue && code_[id_].info().is(Operation::Nop)) ||
                              first.memory.queue == Queue::Gds ||
                              function_.program().immediate(code_[before], Role::Gds).value_or(0) != 0
                          ? 1
                          : 0;
    function_.forEachAccess(before, [&](const Access& result) {
      if (!result.usage.written || !isTouchy(function_, first, result))
        return;
      if (result.registers.first == Reg::M0 && second.memory.loadsToLds)
        states = std::max(states, 1U);
      function_.forEachAccess(after, [&](const Access& use) {
        // Only a use of EXEC by memory or by other lanes has a rule.
        const bool isPlain = use.registers.overlaps(Exec) && use.operand < 0 && !second.memory.isVector &&
                             !second.is(Trait::Dpp);
        if (use.registers.overlaps(result.registers) && !second.is(Trait::Salu) && !isPlain)
          states = std::max(states, !first.is(Trait::Valu) || !isScalar(use.registers.first) ? 1U
                                    : second.memory.isVector                                 ? Near
                                                                                             : 2U);
      });
    });
    return states;
  }

  const Function& function_;
  const std::vector<Instruction>& code_;
  const Trimmed& trimmed_;
  InstructionId id_;
};

} // namespace

std::vector<Trim> withCaution(const Function& function, std::vector<Trim> trims) {
  Trimmed trimmed;
  for (const Trim& trim : trims)
    if (trim.kind == Trim::Kind::Padding)
      trimmed[trim.instruction] = trim.waitStates;
  std::erase_if(trims, [&](Trim& trim) {
    const Surroundings around(function, trimmed, trim.instruction);
    if (trim.kind != Trim::Kind::Padding)
      return trim.removes() && !function.gpu->isAtLeast(Generation::Gfx10) && around.wantedStates() > 0;
    trim.waitStates = std::max(trim.waitStates, around.wantedStates());
    return around.restsOnMatrixTimes() || trim.waitStates >= statesOfNop(function, trim.instruction);
  });
  return trims;
}

} // namespace wavelens::advice

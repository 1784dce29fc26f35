#include "checks/clobber_search.h"

#include "analysis/reaching_writes.h"

#include <algorithm>
#include <map>

namespace wavelens {

std::optional<Clobber> ClobberSearch::findClobber(InstructionId use, Reg reg, Loss::Of what) {
  if (facts_.losses.empty() || searches_++ >= MostSearches)
    return std::nullopt;
  std::optional<Clobber> found;
  std::map<Reg, InstructionId> readers{{reg, use}};
  walkBack(function_, use, reg, [&](InstructionId id, Reg followed) -> std::optional<Reg> {
    if (!writeOf(program_, function_, id, followed))
      return program_.instructions[id].opcode == Opcode::Opaque ? std::nullopt : std::optional(followed);
    if (std::ranges::binary_search(facts_.losses, Loss{id, followed, what})) {
      if (!found || id < found->write)
        found = Clobber{id, followed, {readers[followed]}};
      return std::nullopt;
    }
    const std::optional<Reg> source = copiedFrom(id, followed);
    const bool wasEverLost = source && std::ranges::any_of(facts_.losses, [&](const Loss& l) {
                               return l.reg == source && l.what == what;
                             });
    if (wasEverLost)
      readers[*source] = id;
    return wasEverLost ? source : followed;
  });
  return found;
}

std::optional<Reg> ClobberSearch::copiedFrom(InstructionId id, Reg reg) const {
  const Instruction& instruction = program_.instructions[id];
  const RegRange to = program_.registers(instruction, Role::Sdst);
  const RegRange from = program_.registers(instruction, Role::Src0);
  if (operationOf(instruction.opcode).operation != Operation::Move || from.count != to.count ||
      !to.contains(reg))
    return std::nullopt;
  return from[indexOf(reg) - indexOf(to.first)];
}

Site ClobberSearch::siteOfWrite(InstructionId write) const {
  const Site site = checker_.siteOf(write);
  const bool isGenerated = function_.compiled && site.range == function_.compiled->range;
  return isGenerated && function_.compiled->statedSrsrc ? Site{*function_.compiled->statedSrsrc} : site;
}

const Needs* ClobberSearch::needsOfCallee(const Departure& departure) const {
  const bool isKnown = departure.ending != Node::Ending::Return && !departure.callees.empty() &&
                       departure.callees[0].first != NoFunction;
  return isKnown ? &needs_[departure.callees[0].first] : nullptr;
}

InstructionId ClobberSearch::accessOfCallee(const Departure& departure) const {
  const Needs* needs = needsOfCallee(departure);
  if (!needs)
    return NoInstruction;
  return departure.descriptor.empty() ? needs->flatScratch : needs->srsrc;
}

} // namespace wavelens

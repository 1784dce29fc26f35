#include "analysis/clobbers.h"

#include "analysis/call_graph.h"
#include "analysis/reaching_writes.h"
#include "flow/search.h"

#include <map>

namespace wavelens {

static std::vector<ScratchNeeds> findScratchNeeds(const Analysis& analysis) {
  std::vector<ScratchNeeds> needs(analysis.functions.size());
  for (const std::vector<FunctionId>& component : componentsOf(analysis, /*followChainCalls=*/true)) {
    ScratchNeeds all;
    const auto keepFirst = [](InstructionId& kept, InstructionId id) {
      kept = kept == NoInstruction ? id : kept;
    };
    for (const FunctionId id : component) {
      const Function& function = analysis.functions[id];
      for (const ScratchAccess& access : valuesOf(function).accesses)
        keepFirst(access.use.descriptor.empty() ? all.flatScratch : all.srsrc, access.instruction);
      all.stackPointer |= valuesOf(function).readsStackPointer && function.kind == FunctionKind::Function;
      for (const Call& call : callsOf(function)) {
        const ScratchNeeds callee = call.callee == NoFunction ? ScratchNeeds{} : needs[call.callee];
        keepFirst(all.srsrc, callee.srsrc);
        keepFirst(all.flatScratch, callee.flatScratch);
        all.stackPointer |= callee.stackPointer;
      }
    }
    for (const FunctionId id : component)
      needs[id] = all;
  }
  return needs;
}

const ScratchNeeds& scratchNeedsOf(const Function& function) {
  return function.analysis->results.get("scratch needs",
                                        [&] { return findScratchNeeds(*function.analysis); })[function.id];
}

std::optional<Clobber> ClobberSearch::findClobber(InstructionId use, Reg reg, Loss::Of what) {
  if (facts_.losses.empty() || searches_++ >= MostSearches)
    return std::nullopt;
  RegSet everLost;
  for (const Loss& loss : facts_.losses)
    if (loss.what == what)
      everLost.add({loss.reg, 1});
  std::optional<Clobber> found;
  std::map<Reg, InstructionId> readers{{reg, use}};
  flow::walkBack(facts_.graph, use, reg, [&](InstructionId id, Reg& followed, const Block&) {
    if (!writeOf(function_, id, followed))
      return program_.instructions[id].opcode != Opcode::Opaque;
    if (std::ranges::binary_search(facts_.losses, Loss{id, followed, what})) {
      if (!found || id < found->write)
        found = Clobber{id, followed, {readers[followed]}};
      return false;
    }
    const std::optional<Reg> source = copiedFrom(id, followed);
    if (source && everLost.has(*source))
      readers[followed = *source] = id;
    return true;
  });
  return found;
}

std::optional<Reg> ClobberSearch::copiedFrom(InstructionId id, Reg reg) const {
  const Instruction& instruction = program_.instructions[id];
  const RegRange to = program_.registers(instruction, Role::Sdst);
  const RegRange from = program_.registers(instruction, Role::Src0);
  if (!instruction.info().is(Operation::Move) || from.count != to.count || !to.contains(reg))
    return std::nullopt;
  return from[indexOf(reg) - indexOf(to.first)];
}

Site ClobberSearch::siteOfWrite(InstructionId write) const {
  const Site site = program_.instructions[write].site;
  const bool isGenerated = function_.compiled && site.range == function_.compiled->range;
  return isGenerated && function_.compiled->statedSrsrc ? Site{*function_.compiled->statedSrsrc} : site;
}

const ScratchNeeds* ClobberSearch::needsOfCallee(const CallOrReturn& call) const {
  const bool isKnown =
      call.ending != Block::Ending::Return && !call.callees.empty() && call.callees[0].first != NoFunction;
  return isKnown ? &scratchNeedsOf(function_.analysis->functions[call.callees[0].first]) : nullptr;
}

InstructionId ClobberSearch::accessOfCallee(const CallOrReturn& call) const {
  const ScratchNeeds* needs = needsOfCallee(call);
  if (!needs)
    return NoInstruction;
  return call.descriptor.empty() ? needs->flatScratch : needs->srsrc;
}

} // namespace wavelens

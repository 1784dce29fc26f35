// Runs the analyses in the order in which they need each other.
#include "analysis/analysis.h"

#include "analysis/call_graph.h"
#include "analysis/entry_abi.h"
#include "analysis/functions.h"
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "analysis/values.h"

#include <algorithm>
#include <numeric>

namespace wavelens {
namespace {

void solve(const Analysis& analysis, const CodeMap& code, Function& function,
           const Cancellation& cancellation) {
  function.entry = entryStateOf(analysis, function);
  analyseValues(analysis, code, function, cancellation);
}

/// Whatever an entry point or a chain function jumps to is a chain function, and whatever is called is a
/// function, however its own code looks.
void settleKinds(Analysis& analysis, const CodeMap& code, const Cancellation& cancellation) {
  std::vector<FunctionId> pending(analysis.functions.size());
  std::iota(pending.begin(), pending.end(), 0);
  std::vector<bool> isSettled(pending.size());
  while (!pending.empty()) {
    const Function& caller = analysis.functions[pending.back()];
    pending.pop_back();
    const std::shared_ptr<const ValueFacts> facts = caller.values;
    for (const Departure& departure : facts->departures) {
      const bool chains = departure.ending == Node::Ending::Jump && facts->conventions.ownsScratch;
      if (!chains && departure.ending != Node::Ending::Call)
        continue;
      for (const auto& [id, symbol] : departure.callees) {
        const FunctionKind kind = chains ? FunctionKind::Chain : FunctionKind::Function;
        if (id == NoFunction || isSettled[id] || analysis.functions[id].kind == kind)
          continue;
        Function& callee = analysis.functions[id];
        if (callee.compiled ||
            (callee.isEntryPoint() && (callee.declared.descriptor || callee.declared.metadata)))
          continue;
        callee.kind = kind;
        isSettled[id] = true;
        solve(analysis, code, callee, cancellation);
        pending.push_back(id);
      }
    }
  }
}

void noteDynamicAlloca(const Program& program, Function& function, FunctionId id) {
  std::optional<Site> site;
  if (function.compiled && function.compiled->dynamicAlloca)
    site = {*function.compiled->dynamicAlloca};
  else if (!function.compiled && function.values->dynamicAllocation != NoInstruction)
    site = program.instructions[function.values->dynamicAllocation].site;
  if (site)
    function.stack.unbounded.push_back({Unbounded::Reason::DynamicAlloca, *site, id});
}

Placement placementOf(const Program& program, const Function& function) {
  const ValueFacts& facts = *function.values;
  Placement placement;
  if (const EntryRegister* git = function.entry.find(Input::GitPointer))
    placement.gitPointer = git->registers.first;
  for (const InputUse& load : facts.gitLoads)
    if (!placement.gitPointer && load.value.is(Value::Kind::Entry) &&
        std::ranges::count(facts.conventions.gitPointers, static_cast<Reg>(load.value.id)) > 0)
      placement.gitPointer = static_cast<Reg>(load.value.id);

  const auto buffered =
      std::ranges::find_if(facts.accesses, [](const ScratchAccess& a) { return !a.use.descriptor.empty(); });
  if (buffered != facts.accesses.end())
    placement.srsrc = buffered->use.descriptor.first;
  for (const Departure& departure : facts.departures)
    if (!placement.srsrc && departure.ending != Node::Ending::Return && !departure.descriptor.empty() &&
        departure.damagedWords == 0)
      placement.srsrc = departure.descriptor.first;

  placement.waveOffset = facts.conventions.waveOffset;
  for (const InputUse& use : facts.waveOffsetUses) {
    const auto arrival = static_cast<Reg>(use.value.id);
    if (!use.value.comesFrom(arrival) || facts.conventions.waveOffsetIsAbsent ||
        placement.waveOffset.value_or(arrival) != arrival)
      continue;
    placement.waveOffset = arrival;
    if (use.reg != arrival && use.value.isEntryOf(arrival) && !program.compilation)
      placement.notes.push_back(concat("wave offset copied from ", nameOf(arrival), " to ", nameOf(use.reg)));
    break;
  }
  if (const EntryRegister* likely = function.entry.find(Input::WaveOffset); likely && !placement.waveOffset)
    placement.waveOffset = likely->registers.first;
  if (function.compiled) {
    placement.srsrc = function.compiled->srsrc ? function.compiled->srsrc : placement.srsrc;
    placement.notes = function.compiled->placementNotes;
  }
  return placement;
}

std::optional<std::uint64_t> ldsSizeOf(const Function& function) {
  const Declared& declared = function.declared;
  if (function.compiled)
    return function.compiled->ldsSize;
  if (declared.ldsSize.primary)
    return declared.ldsSize.primary.value;
  if (declared.descriptor && declared.descriptor->kind != Declaration::Kind::Config &&
      !declared.descriptorIsBroken)
    return 0;
  return declared.ldsSize.metadata ? std::optional(declared.ldsSize.metadata.value) : std::nullopt;
}

} // namespace

Analysis analyse(std::shared_ptr<const Program> program, const Target& target,
                 const Cancellation& cancellation) {
  Analysis analysis{std::move(program), target, &Gpu::of(target)};
  CodeMap code(*analysis.program);
  analysis.functions = findFunctions(analysis, code);
  for (Function& function : analysis.functions)
    solve(analysis, code, function, cancellation);
  settleKinds(analysis, code, cancellation);
  findCalls(analysis);

  const ResourceSymbols symbols(*analysis.program);
  for (FunctionId id = 0; id < analysis.functions.size(); ++id) {
    measureFrame(analysis.functions[id], symbols);
    noteDynamicAlloca(*analysis.program, analysis.functions[id], id);
  }
  sumStacks(analysis.functions, target.abi());
  countRegisters(analysis, symbols);
  for (FunctionId id = 0; id < analysis.functions.size(); ++id) {
    cancellation.check();
    Function& function = analysis.functions[id];
    compareWithLlvm(analysis, function, symbols);
    function.placement = placementOf(*analysis.program, function);
    function.ldsSize = ldsSizeOf(function);
    function.occupancy = occupancyOf(analysis, function);
    if (function.kind != FunctionKind::Function &&
        function.stack.backendStackSize > analysis.pipelineStackSize) {
      analysis.pipelineStackSize = function.stack.backendStackSize;
      analysis.pipelineDeepest = id;
    }
  }
  return analysis;
}

const Function* Analysis::functionOf(InstructionId id) const {
  const auto found = std::partition_point(functions.begin(), functions.end(),
                                          [&](const Function& f) { return f.end <= id; });
  return found != functions.end() && found->first <= id && id < found->end ? &*found : nullptr;
}

} // namespace wavelens

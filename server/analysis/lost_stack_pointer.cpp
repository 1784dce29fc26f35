#include "analysis/lost_stack_pointer.h"

#include "analysis/call_graph.h"
#include "analysis/stack.h"
#include "analysis/values.h"
#include "flow/solver.h"

#include <map>
#include <set>

namespace wavelens {
namespace {

/// For each callee: its calls in each function that an entry point can come to.
using Callers = std::map<FunctionId, std::map<FunctionId, std::set<InstructionId>>>;

/// Nothing if the file may not show them all.
std::optional<Callers> findCallers(const Analysis& analysis) {
  std::set<const Function*> reached;
  for (const Function& entry : analysis.functions)
    if (entry.isEntryPoint()) {
      if (stackOf(entry).has(Unbounded::Reason::IndirectCall))
        return std::nullopt;
      std::ranges::copy(reachableFrom(entry), std::inserter(reached, reached.end()));
    }
  Callers callers;
  for (const Function* caller : reached)
    for (const Call& call : callsOf(*caller))
      callers[call.callee][caller->id].insert(call.instruction);
  return reached.empty() ? std::nullopt : std::optional(std::move(callers));
}

struct Wrong {
  bool isSo = false;

  bool join(const Wrong& other) { return other.isSo && !std::exchange(isSo, true); }
};

enum class Fate : std::uint8_t { Forgotten, Returned, Used };

/// What becomes of the s32 that these instructions leave. Any later call counts as a use.
Fate fateAfter(const Function& function, const std::set<InstructionId>& spoilers) {
  const FlowGraph& graph = graphOf(function);
  Fate fate = graph.isComplete ? Fate::Forgotten : Fate::Used;
  flow::solve<Wrong>(graph, [&](BlockIndex index, Wrong& wrong) {
    const Block& block = graph.blocks[index];
    const bool calls = block.ending == Block::Ending::Call || block.ending == Block::Ending::Jump;
    for (InstructionId id = block.first; id < block.end; ++id) {
      bool reads = calls && id + 1 == block.end, writes = false;
      function.forEachAccess(id, [&](const Access& access) {
        reads |= access.usage.read && access.registers.contains(StackPointer);
        writes |= access.usage.written && access.registers.contains(StackPointer);
      });
      fate = wrong.isSo && reads ? Fate::Used : fate;
      wrong.isSo = (wrong.isSo && !writes) || spoilers.contains(id);
    }
    if (wrong.isSo && (block.ending == Block::Ending::Return || block.ending == Block::Ending::Jump))
      fate = std::max(fate, Fate::Returned);
  });
  return fate;
}

} // namespace

bool mayUseStackPointerAfter(const Function& function, InstructionId id) {
  const Analysis& analysis = *function.analysis;
  const std::optional<Callers>& callers =
      analysis.results.get("callers", [&] { return findCallers(analysis); });
  if (!callers)
    return true;
  std::vector<std::pair<FunctionId, std::set<InstructionId>>> open{{function.id, {id}}};
  std::set<FunctionId> returnsIt;
  while (!open.empty()) {
    const auto [own, spoilers] = std::move(open.back());
    open.pop_back();
    const Fate fate = fateAfter(analysis.functions[own], spoilers);
    if (fate == Fate::Used)
      return true;
    if (fate == Fate::Returned && returnsIt.insert(own).second && callers->contains(own))
      open.insert(open.end(), callers->at(own).begin(), callers->at(own).end());
  }
  return false;
}

} // namespace wavelens

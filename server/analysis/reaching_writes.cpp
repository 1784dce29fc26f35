#include "analysis/reaching_writes.h"

#include <set>

namespace wavelens {

std::optional<Usage> writeOf(const Program& program, const Function& function, InstructionId id, Reg reg) {
  std::optional<Usage> found;
  program.forEachAccess(program.instructions[id], function.waveSize, [&](const Access& access) {
    if (!access.usage.written || !access.registers.contains(reg))
      return;
    found = access.usage;
    found->partial |= access.registers.half != Half::Whole;
  });
  return found;
}

bool walkBack(const Function& function, InstructionId from, Reg reg,
              const std::function<std::optional<Reg>(InstructionId, Reg)>& visit) {
  const FlowGraph& graph = function.graph;
  struct Place {
    NodeId node;
    InstructionId end;
    Reg reg;
  };
  std::vector<Place> pending;
  for (NodeId id = 0; id < graph.nodes.size(); ++id)
    if (graph.nodes[id].first <= from && from < graph.nodes[id].end)
      pending.push_back({id, from, reg});
  std::set<std::pair<NodeId, Reg>> seen;
  bool reachesEntry = false;
  while (!pending.empty()) {
    const Place place = pending.back();
    pending.pop_back();
    std::optional<Reg> followed = place.reg;
    for (InstructionId id = place.end; followed && id > graph.nodes[place.node].first;)
      followed = visit(--id, *followed);
    if (!followed)
      continue;
    reachesEntry |= place.node == 0;
    for (const NodeId before : graph.predecessors[place.node])
      if (seen.emplace(before, *followed).second)
        pending.push_back({before, graph.nodes[before].end, *followed});
  }
  return reachesEntry;
}

ReachingWrites writesReaching(const Program& program, const Function& function, InstructionId at, Reg reg) {
  std::set<InstructionId> writes;
  const bool fromEntry =
      walkBack(function, at, reg, [&](InstructionId id, Reg followed) -> std::optional<Reg> {
        const std::optional<Usage> write = writeOf(program, function, id, followed);
        if (write)
          writes.insert(id);
        return write && !write->partial ? std::nullopt : std::optional(followed);
      });
  return {{writes.begin(), writes.end()}, fromEntry};
}

} // namespace wavelens

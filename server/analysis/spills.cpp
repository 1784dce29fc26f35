#include "analysis/spills.h"

#include "analysis/spill_moves.h"
#include "analysis/values.h"
#include "text/strings.h"

#include <set>

namespace wavelens {
namespace {

using Slots = std::set<std::pair<SpillKind, std::uint32_t>>;

/// A block and those that only a label parts from it, as the labels of debug information do.
Block withStraightCode(const FlowGraph& graph, BlockIndex index) {
  const auto runsOn = [&](BlockIndex from, BlockIndex to) {
    return graph.blocks[from].ending == Block::Ending::Successors && graph.successors[from].size() == 1 &&
           graph.blocks[from].end == graph.blocks[to].first;
  };
  Block whole = graph.blocks[index];
  for (BlockIndex at = index; graph.predecessors[at].size() == 1 && runsOn(graph.predecessors[at][0], at);) {
    at = graph.predecessors[at][0];
    whole.first = graph.blocks[at].first;
  }
  for (BlockIndex at = index; !graph.successors[at].empty() && runsOn(at, graph.successors[at][0]) &&
                              graph.predecessors[graph.successors[at][0]].size() == 1;) {
    at = graph.successors[at][0];
    whole.end = graph.blocks[at].end;
  }
  return whole;
}

/// The reloads that give the caller its registers back: the function leaves without reading them.
std::set<std::tuple<SpillKind, std::uint32_t, Reg>> restoresOf(const Function& function,
                                                               const Spills& spills) {
  std::set<std::tuple<SpillKind, std::uint32_t, Reg>> restores;
  const FlowGraph& graph = graphOf(function);
  for (BlockIndex exit = 0; exit < graph.blocks.size(); ++exit) {
    if (graph.blocks[exit].ending != Block::Ending::Return &&
        graph.blocks[exit].ending != Block::Ending::Jump)
      continue;
    const Block block = withStraightCode(graph, exit);
    RegSet usedLater;
    for (InstructionId id = block.end; id-- > block.first;) {
      if (const SpillMove* move = spills.at(id); move && move->isReload && !usedLater.hasAny(move->registers))
        restores.emplace(move->kind, move->slot, move->registers.first);
      function.forEachAccess(id, [&](const Access& access) { usedLater.add(access.registers); });
    }
  }
  return restores;
}

/// The slots in which the prologue saves what the caller left in a register that is no argument.
Slots savedSlotsOf(const Function& function, const Spills& spills) {
  constexpr Reg FirstAfterVectorArguments = vgpr(32);
  const auto restores = restoresOf(function, spills);
  RegSet callers = RegSet::between(ReturnAddress, Reg::VccLo), written;
  callers.join(RegSet::between(FirstAfterVectorArguments));
  Slots saved;
  const Block entry = withStraightCode(graphOf(function), 0);
  for (InstructionId id = entry.first; id < entry.end; ++id) {
    if (const SpillMove* move = spills.at(id); move && !move->isReload) {
      const bool isRestored = restores.contains({move->kind, move->slot, move->registers.first});
      if (callers.hasAll(move->registers) || (isRestored && !written.hasAny(move->registers)))
        saved.emplace(move->kind, move->slot);
    }
    // The frame pointer is saved by way of another SGPR.
    const std::optional<RegisterCopy> copy = copyOf(function.program(), id);
    const bool copiesFramePointer = copy && copy->from[0] == FramePointer && callers.has(FramePointer);
    function.forEachAccess(id, [&](const Access& access) {
      if (access.usage.written) {
        written.add(access.registers);
        callers.remove(access.registers);
      }
    });
    if (copiesFramePointer)
      callers.add(copy->to);
  }
  return saved;
}

void findLoops(const Function& function, std::vector<SpillMove>& moves) {
  const FlowGraph& graph = graphOf(function);
  const flow::Loops loops(graph);
  for (BlockIndex block = 0; block < graph.blocks.size(); ++block)
    for (auto move = std::ranges::lower_bound(moves, graph.blocks[block].first, {}, &SpillMove::instruction);
         move != moves.end() && move->instruction < graph.blocks[block].end; ++move)
      move->loop = std::min(move->loop, loops.loopOf(block));
}

void count(const SpillMove& move, SpillCounts& counts) {
  (move.isReload ? counts.reloads : counts.spills) += move.registers.count;
  if (move.loop != NoBlock)
    (move.isReload ? counts.reloadsInLoops : counts.spillsInLoops) += move.registers.count;
}

Spills findSpills(const Function& function) {
  if (graphOf(function).blocks.empty())
    return {};
  const ScratchSpills toScratch = findScratchSpills(function);
  Spills spills{findRegisterSpills(function, toScratch.moves)};
  spills.moves.insert(spills.moves.end(), toScratch.moves.begin(), toScratch.moves.end());
  spills.isEstimate = !graphOf(function).isComplete;
  if (spills.moves.empty())
    return spills;
  std::ranges::sort(spills.moves, {}, &SpillMove::instruction);
  if (!function.isEntryPoint()) {
    const Slots saved = savedSlotsOf(function, spills);
    std::erase_if(spills.moves,
                  [&](const SpillMove& move) { return saved.contains({move.kind, move.slot}); });
  }
  findLoops(function, spills.moves);
  for (const SpillMove& move : spills.moves) {
    count(move, spills.byKind[static_cast<std::size_t>(move.kind)]);
    count(move, spills.total);
  }
  spills.isEstimate |= toScratch.isEstimate && spills.of(SpillKind::Vgpr).spills > 0;
  return spills;
}

} // namespace

const SpillMove* Spills::at(InstructionId id) const {
  const auto found = std::ranges::lower_bound(moves, id, {}, &SpillMove::instruction);
  return found != moves.end() && found->instruction == id ? &*found : nullptr;
}

const Spills& spillsOf(const Function& function) {
  return function.results.get("spills", [&] { return findSpills(function); });
}

std::string describeSpills(const Spills& spills, SpillKind kind) {
  constexpr std::array<std::string_view, 3> Ways{"VGPRs to scratch", "SGPRs to VGPR lanes", "VGPRs to AGPRs"};
  const SpillCounts& counts = spills.of(kind);
  if (counts == SpillCounts{})
    return {};
  const bool isInLoops = counts.spillsInLoops + counts.reloadsInLoops > 0;
  return concat(Ways[static_cast<std::size_t>(kind)], ": ", spills.isEstimate ? "about " : "",
                counted(counts.spills, "spill"), " and ", counted(counts.reloads, "reload"),
                isInLoops
                    ? concat(", of which ", counts.spillsInLoops, " and ", counts.reloadsInLoops, " in loops")
                    : ", none in a loop");
}

} // namespace wavelens

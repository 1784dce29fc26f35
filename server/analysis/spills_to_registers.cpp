// An SGPR is spilled to a lane of a VGPR, and a VGPR to an AGPR, with instructions that have other uses too.
// They spill where nothing computes with what they write, and reload where they read what was spilled.
#include "analysis/spill_moves.h"

#include "analysis/values.h"
#include "flow/solver.h"

#include <map>
#include <set>

namespace wavelens {
namespace {

constexpr std::uint32_t MostLanes = 64;

/// The move that an instruction would be, by its form alone.
std::optional<SpillMove> candidateAt(const Program& program, InstructionId id) {
  const Instruction& instruction = program.instructions[id];
  const OpcodeInfo& info = instruction.info();
  const bool isLane = info.is(Operation::WriteLane) || info.is(Operation::ReadLane);
  if (!isLane && !info.semantics.writesAgpr && !info.semantics.readsAgpr)
    return std::nullopt;
  const RegRange to = program.registers(instruction, Role::Vdst);
  const RegRange from = program.registers(instruction, Role::Src0);
  if (to.empty() || from.empty())
    return std::nullopt;
  const bool isReload = isLane ? info.is(Operation::ReadLane) : isAgpr(from.first);
  const RegRange value = isReload ? to : from, holder = isReload ? from : to;
  if (!isLane)
    return isVgpr(value.first) && isAgpr(holder.first)
               ? std::optional(SpillMove{id, SpillKind::Agpr, isReload, value, indexOf(holder.first)})
               : std::nullopt;
  const std::optional<std::int64_t> lane = program.immediate(instruction, Role::Src1);
  if (!lane)
    return std::nullopt;
  return SpillMove{id, SpillKind::Sgpr, isReload, value,
                   indexOf(holder.first) * MostLanes + static_cast<std::uint32_t>(*lane) % MostLanes};
}

RegRange holderOf(const SpillMove& move) {
  return {static_cast<Reg>(move.kind == SpillKind::Sgpr ? move.slot / MostLanes : move.slot), 1};
}

class Finder {
public:
  Finder(const Function& function, SpillKind kind, const std::vector<SpillMove>& toScratch)
      : function_(function), program_(function.program()), graph_(graphOf(function)), kind_(kind) {
    for (const SpillMove& move : toScratch)
      toScratch_.emplace(move.instruction, &move);
  }

  void addTo(std::vector<SpillMove>& moves) {
    flow::solve<RegSet, flow::Direction::Backward>(graph_, [&](BlockIndex block, RegSet& computedWith) {
      for (InstructionId id = graph_.blocks[block].end; id-- > graph_.blocks[block].first;)
        stepBack(id, computedWith);
    });
    // What goes through scratch is found in the first round, and seen to come back in the second.
    for (int round = 0; round < 2 && !found_.empty() && (round == 0 || !scratchHolders_.empty()); ++round)
      flow::solve<RegSet>(graph_, [&](BlockIndex block, RegSet& holders) {
        for (InstructionId id = graph_.blocks[block].first; id < graph_.blocks[block].end; ++id)
          stepForward(id, holders);
      });
    if (std::ranges::any_of(found_, [](const auto& entry) { return entry.second.isReload; }))
      for (const auto& [id, move] : found_)
        moves.push_back(move);
  }

private:
  std::optional<SpillMove> candidate(InstructionId id) const {
    const std::optional<SpillMove> move = candidateAt(program_, id);
    return move && move->kind == kind_ ? move : std::nullopt;
  }

  void forgetWrites(InstructionId id, RegSet& set) const {
    function_.forEachAccess(id, [&](const Access& access) {
      if (access.usage.written)
        set.remove(access.registers);
    });
  }

  void stepBack(InstructionId id, RegSet& computedWith) {
    if (const std::optional<SpillMove> move = candidate(id)) {
      if (!move->isReload && computedWith.hasAny(holderOf(*move)))
        found_.erase(id);
      else if (!move->isReload)
        found_.emplace(id, *move);
      if (kind_ == SpillKind::Agpr)
        forgetWrites(id, computedWith);
      return;
    }
    const std::optional<RegisterCopy> copy = copyOf(program_, id);
    const bool isOnlyMoved = copy ? !computedWith.hasAny(copy->to) : toScratch_.contains(id);
    forgetWrites(id, computedWith);
    function_.forEachAccess(id, [&](const Access& access) {
      if (access.usage.read && !access.usage.partial && !isOnlyMoved)
        computedWith.add(access.registers);
    });
  }

  void stepForward(InstructionId id, RegSet& holders) {
    if (const std::optional<SpillMove> move = candidate(id)) {
      if (move->isReload && holders.hasAny(holderOf(*move)))
        found_.emplace(id, *move);
      forgetWrites(id, holders);
      if (!move->isReload && found_.contains(id))
        holders.add(holderOf(*move));
      return;
    }
    const std::optional<RegisterCopy> copy = copyOf(program_, id);
    const bool copiesHolder = copy && holders.has(copy->from[0]);
    forgetWrites(id, holders);
    if (copiesHolder)
      holders.add({copy->to.first, 1});
    if (const auto entry = toScratch_.find(id); entry != toScratch_.end() && kind_ == SpillKind::Sgpr) {
      const SpillMove& move = *entry->second;
      if (!move.isReload && holders.has(move.registers.first))
        scratchHolders_.insert(move.slot);
      else if (move.isReload && scratchHolders_.contains(move.slot))
        holders.add({move.registers.first, 1});
    }
  }

  const Function& function_;
  const Program& program_;
  const FlowGraph& graph_;
  SpillKind kind_;
  std::map<InstructionId, const SpillMove*> toScratch_;
  /// The words of scratch that hold a VGPR with spilled SGPRs.
  std::set<std::uint32_t> scratchHolders_;
  std::map<InstructionId, SpillMove> found_;
};

} // namespace

std::optional<RegisterCopy> copyOf(const Program& program, InstructionId id) {
  const Instruction& instruction = program.instructions[id];
  const OpcodeInfo& info = instruction.info();
  const bool isMove = info.is(Operation::Move) || info.semantics.writesAgpr || info.semantics.readsAgpr;
  if ((!isMove && !info.is(Operation::PackedMove)) || info.shufflesSources())
    return std::nullopt;
  const RegRange to = program.registers(instruction, info.has(Role::Vdst) ? Role::Vdst : Role::Sdst);
  const RegRange first = program.registers(instruction, Role::Src0);
  const RegRange second = program.registers(instruction, isMove ? Role::Src0 : Role::Src1);
  if (to.empty() || to.count > 2 || to.half != Half::Whole || first.count != to.count ||
      second.count != to.count)
    return std::nullopt;
  if (isMove)
    return RegisterCopy{to, {first.first, first.last()}};
  constexpr std::int64_t HighWord = 4;
  const auto pick = [&](RegRange source, Role modifiers) {
    return (program.immediate(instruction, modifiers).value_or(0) & HighWord) != 0 ? source.last()
                                                                                   : source.first;
  };
  return RegisterCopy{to, {pick(first, Role::Src0Modifiers), pick(second, Role::Src1Modifiers)}};
}

std::vector<SpillMove> findRegisterSpills(const Function& function, const std::vector<SpillMove>& toScratch) {
  std::set<SpillKind> kinds;
  for (InstructionId id = function.first; id < function.end; ++id)
    if (const std::optional<SpillMove> move = candidateAt(function.program(), id); move && !move->isReload)
      kinds.insert(move->kind);
  std::vector<SpillMove> moves;
  for (const SpillKind kind : kinds)
    Finder(function, kind, toScratch).addTo(moves);
  return moves;
}

} // namespace wavelens

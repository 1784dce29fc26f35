// Each live value is followed back from the peak, through reloads, spills and copies, to the instruction that
// computed it. That is done along one path, which goes once round each loop, so each value has one origin and
// the lines add up to the peak.
#include "analysis/register_peak.h"

#include "analysis/function_names.h"
#include "analysis/liveness.h"
#include "analysis/spill_moves.h"
#include "analysis/values.h"
#include "flow/solver.h"
#include "program/source_map.h"
#include "support/time_limit.h"
#include "text/strings.h"

#include <llvm/ADT/SparseBitVector.h>

#include <map>

namespace wavelens {
namespace {

/// A register's index, or RegCount plus a spill slot.
using Holder = std::uint64_t;

struct LiveSlots {
  llvm::SparseBitVector<> bits;

  bool join(const LiveSlots& other) { return bits |= other.bits; }
};

/// How often one value is held at the peak.
struct Holdings {
  unsigned registers = 0;
  bool isInSlot = false;

  void operator+=(Holdings other) {
    registers += other.registers;
    isInSlot |= other.isInSlot;
  }
};

class PeakFinder {
public:
  explicit PeakFinder(const Function& function)
      : function_(function), program_(function.program()), graph_(graphOf(function)),
        spills_(spillsOf(function)) {
    peak_.isScalar = spills_.total.spills > 0 && spills_.total.spills == spills_.of(SpillKind::Sgpr).spills;
  }

  std::optional<RegisterPeak> find() {
    findPeak();
    if (peak_.instruction == NoInstruction)
      return std::nullopt;
    const RegSet live = liveBefore(function_, peak_.instruction);
    for (Reg reg = Reg::Sgpr0; indexOf(reg) < RegCount; reg = reg + 1)
      if (live.has(reg) && isOfInterest(reg))
        open_[indexOf(reg)] = {.registers = 1};
    for (const unsigned slot : slotsAtPeak_.bits)
      open_[Holder{RegCount} + slot] = {.isInSlot = true};
    followBack();
    for (const auto& [holder, holdings] : open_)
      credit(NoInstruction, holdings);
    for (const auto& [line, values] : byLine_)
      peak_.values.push_back(values);
    std::ranges::stable_sort(peak_.values, std::greater(), &LiveValues::registers);
    return std::move(peak_);
  }

private:
  bool isOfInterest(Reg reg) const { return peak_.isScalar ? isSgpr(reg) : !isScalar(reg); }

  /// What is spilled to an AGPR is still in a register, so that move is followed as a copy.
  const SpillMove* moveAt(InstructionId id) const {
    const SpillMove* move = spills_.at(id);
    return move && move->kind == (peak_.isScalar ? SpillKind::Sgpr : SpillKind::Vgpr) ? move : nullptr;
  }

  void findPeak() {
    const Liveness& liveness = livenessOf(function_);
    unsigned most = 0;
    // Sets only grow as the solver goes on, so the most that it ever sees is the most at the end.
    flow::solve<LiveSlots, flow::Direction::Backward>(graph_, [&](BlockIndex block, LiveSlots& slots) {
      unsigned inSlots = slots.bits.count();
      for (InstructionId id = graph_.blocks[block].end; id-- > graph_.blocks[block].first;) {
        if (const SpillMove* move = moveAt(id)) {
          for (unsigned slot = move->slot; slot < move->slot + move->registers.count; ++slot)
            move->isReload ? slots.bits.set(slot) : slots.bits.reset(slot);
          inSlots = slots.bits.count();
        }
        if (id < function_.first || id >= function_.end)
          continue;
        const LiveCounts live = liveness.before[id - function_.first];
        const unsigned held = inSlots + (peak_.isScalar ? live.sgprs : live.vgprs + live.agprs);
        if (held > most) {
          most = held;
          peak_.instruction = id;
          peakBlock_ = block;
          slotsAtPeak_ = slots;
        }
      }
    });
  }

  void followBack() {
    std::vector<bool> wentRound(graph_.blocks.size());
    BlockIndex block = peakBlock_;
    for (InstructionId from = peak_.instruction; !open_.empty(); from = graph_.blocks[block].end) {
      checkpoint();
      for (InstructionId id = from; id-- > graph_.blocks[block].first;)
        stepBack(id);
      const std::span<const BlockIndex> before = graph_.predecessors[block];
      const auto backEdges = std::ranges::lower_bound(before, block);
      if (backEdges != before.end() && !wentRound[block]) {
        wentRound[block] = true;
        block = before.back();
      } else if (backEdges != before.begin()) {
        block = *std::prev(backEdges);
      } else {
        return;
      }
    }
  }

  Holdings take(Holder holder) {
    const auto entry = open_.extract(holder);
    return entry ? entry.mapped() : Holdings{};
  }

  void pass(Holdings holdings, Holder to) {
    if (holdings.registers > 0 || holdings.isInSlot)
      open_[to] += holdings;
  }

  void stepBack(InstructionId id) {
    if (const SpillMove* move = moveAt(id)) {
      for (unsigned i = 0; i < move->registers.count; ++i) {
        const Holder reg = indexOf(move->registers[i]), slot = Holder{RegCount} + move->slot + i;
        pass(take(move->isReload ? reg : slot), move->isReload ? slot : reg);
      }
    } else if (const std::optional<RegisterCopy> copy = copyOf(program_, id)) {
      const Holdings low = take(indexOf(copy->to.first)), high = take(indexOf(copy->to.last()));
      pass(low, indexOf(copy->from[0]));
      pass(high, indexOf(copy->from[1]));
    } else {
      function_.forEachAccess(id, [&](const Access& access) {
        for (unsigned i = 0; access.usage.written && i < access.registers.count; ++i)
          credit(id, take(indexOf(access.registers[i])));
      });
    }
  }

  void credit(InstructionId madeBy, Holdings holdings) {
    const unsigned spilled = holdings.registers == 0 && holdings.isInSlot ? 1 : 0;
    if (holdings.registers + spilled == 0)
      return;
    const Site site = madeBy == NoInstruction ? Site{} : program_.instructions[madeBy].site;
    const SourcePlaceId source = madeBy == NoInstruction ? NoSourcePlace : sourcePlaceOf(program_, site);
    const std::vector<SourcePlace> chain = inlineChainOf(program_, source);
    const Line line = chain.empty() ? Line{0, 0, 0, 0, site}
                                    : Line{chain.front().file, chain.front().line, chain.back().file,
                                           chain.back().line, Site{}};
    LiveValues& values = byLine_.try_emplace(line, madeBy, source).first->second;
    values.registers += holdings.registers + spilled;
    values.spilled += spilled;
    peak_.registers += holdings.registers + spilled;
    peak_.spilled += spilled;
  }

  /// The file and line of the innermost and of the outermost source, or else the instruction's own site.
  using Line = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t, Site>;

  const Function& function_;
  const Program& program_;
  const FlowGraph& graph_;
  const Spills& spills_;
  RegisterPeak peak_;
  BlockIndex peakBlock_ = 0;
  LiveSlots slotsAtPeak_;
  /// The values whose origin is still to be found, by what holds them at this point of the walk.
  std::map<Holder, Holdings> open_;
  std::map<Line, LiveValues> byLine_;
};

std::string describePlace(const Program& program, InstructionId id) {
  const Site site = program.instructions[id].site;
  const std::vector<SourcePlace> chain = inlineChainOf(program, sourcePlaceOf(program, site));
  if (chain.empty())
    return program.describe(site);
  return concat(describeSource(program, chain.front()),
                chain.size() > 1 ? concat(" (inlined at ", describeSource(program, chain.back()), ')') : "");
}

} // namespace

const std::optional<RegisterPeak>& registerPeakOf(const Function& function) {
  return function.results.get("register peak", [&] {
    return graphOf(function).blocks.empty() ? std::nullopt : PeakFinder(function).find();
  });
}

bool explainsPeak(const Function& function) {
  return (!spillsOf(function).moves.empty() || sourceOf(function)) && registerPeakOf(function);
}

std::string describeOrigin(const Program& program, const LiveValues& values) {
  return values.madeBy == NoInstruction ? "the function's inputs" : describePlace(program, values.madeBy);
}

std::string describePeak(const Function& function, const RegisterPeak& peak) {
  const std::string_view kind = peak.isScalar                         ? "SGPR"
                                : livenessOf(function).peak.agprs > 0 ? "vector register"
                                                                      : "VGPR";
  // The compiler's own code, such as a copy or a reload, has no line.
  const Program& program = function.program();
  InstructionId near = peak.instruction;
  while (near > function.first && sourcePlaceOf(program, program.instructions[near].site) == NoSourcePlace)
    --near;
  if (sourcePlaceOf(program, program.instructions[near].site) == NoSourcePlace)
    near = peak.instruction;
  return concat(counted(peak.registers, kind), near == peak.instruction ? " needed at " : " needed after ",
                describePlace(program, near),
                peak.spilled > 0 ? concat(", ", peak.spilled, " of them spilled") : "");
}

} // namespace wavelens

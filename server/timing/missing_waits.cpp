#include "timing/missing_waits.h"

#include "analysis/call_graph.h"
#include "flow/solver.h"
#include "timing/in_flight.h"

#include <map>

namespace wavelens::timing {
namespace {

using Kind = Conflict::Kind;
using Verdict = flow::PathFinder::Verdict;

/// How far into a callee we look for its first wait.
constexpr InstructionId LongestPrologue = 256;

/// A later use needs the wait that was found missing at `reportedAt` to be tighter.
struct Tightening {
  InstructionId reportedAt = NoInstruction;
  InstructionId use = NoInstruction;
  Counter counter = Counter::Load;
  unsigned count = 0;
};

struct BlockResult {
  std::vector<MissingWait> missing;
  std::vector<Tightening> tightenings;
};

class Finder {
public:
  Finder(const FunctionBody& body, const Counters& counters)
      : analysis_(*body.function.analysis), body_(body), counters_(counters), paths_(body.pathFinder()) {}

  WaitFindings run() {
    flow::solve<InFlight>(body_.graph, [&](BlockIndex block, InFlight& state) { visit(block, state); });
    return {collect(), paths_.undecided()};
  }

private:
  void visit(BlockIndex index, InFlight& state) {
    const Block& block = body_.graph.blocks[index];
    block_ = index;
    results_.erase(index);
    markBusy(state);
    for (InstructionId id = block.first; id < block.end; ++id) {
      const Instruction& instruction = body_[id];
      if (instruction.opcode == Opcode::Opaque)
        state.pending.clear();
      if (!state.pending.empty()) {
        if (const std::optional<Wait> wait = counters_.waitOf(instruction)) {
          state.await(counters_, *wait);
          markBusy(state);
        }
        if (touchesBusy(id))
          checkUse(state, id, id, [&](const Pending& pending) { return conflictOf(id, pending); });
      }
      for (const QueueEntry entry : counters_.entriesOf(instruction)) {
        state.issue(body_, counters_, id, entry);
        forEachHeld(body_, id, entry, [&](RegRange registers, bool) { busy_.add(registers); });
      }
    }
    if (state.pending.empty())
      return;
    if (block.ending == Block::Ending::Return)
      checkReturn(state, block.end - 1);
    if (block.ending == Block::Ending::Call || block.ending == Block::Ending::Jump) {
      checkCallee(state, block.end - 1);
      // A function has waited for everything before it returns.
      state.pending.clear();
    }
  }

  void markBusy(const InFlight& state) {
    busy_ = {};
    for (const Pending& pending : state.pending)
      busy_.add(pending.registers);
  }

  bool touchesBusy(InstructionId id) const {
    bool touches = false;
    body_.forEachAccess(id, [&](const Access& access) { touches |= busy_.hasAny(access.registers); });
    return touches;
  }

  /// The registers of an operand that a memory instruction really uses.
  RegRange narrowed(const Instruction& instruction, const Access& access) const {
    const OpcodeInfo& info = instruction.info();
    RegRange registers = access.registers;
    const bool isData = access.usage.written || access.operand == info.operandOf(Role::Vdata) ||
                        access.operand == info.operandOf(Role::Data0);
    if (isData && registers.count == 1 && registers.half == Half::Whole && isVgpr(registers.first))
      registers.half = access.usage.written ? loadedHalfOf(body_.gpu, instruction) : info.memory.dataHalf;
    return registers;
  }

  /// From GFX11, a 16-bit load may put the old value back over a write to the other half that passes it.
  bool mayUndo(const Pending& load, const Instruction& later, const Access& access) const {
    return access.usage.written && !counters_.entriesOf(later).find(load.queue) &&
           body_.gpu.has("d16-write-vgpr32");
  }

  std::optional<Conflict> conflictOf(InstructionId id, const Pending& pending) const {
    const Instruction& instruction = body_[id];
    // A load names its destination again only because it may leave part of it alone.
    const bool onlyLoads = instruction.info().mayLoad && !instruction.info().mayStore;
    std::optional<Conflict> conflict;
    body_.forEachAccess(id, [&](const Access& access) {
      if (!access.registers.overlaps(pending.registers) ||
          !(collide(narrowed(instruction, access), pending.registers) ||
            mayUndo(pending, instruction, access)))
        return;
      const RegRange shared = common(access.registers, {pending.registers.first, pending.registers.count});
      if (access.usage.read && !pending.isSource && !(access.usage.tied && onlyLoads))
        conflict = Conflict{pending.operation, pending.queue, Kind::Read, shared};
      else if (access.usage.written && !conflict && pending.isSource)
        conflict = Conflict{pending.operation, pending.queue, Kind::OverwritesSource, shared};
      else if (access.usage.written && !conflict &&
               !counters_.landsInOrder(body_[pending.operation], pending.queue, instruction))
        conflict = Conflict{pending.operation, pending.queue, Kind::OverwritesResult, shared};
    });
    return conflict;
  }

  /// The operation that a conflict before `at` comes from, if some possible path has it still in flight.
  std::optional<InstructionId> confirm(InstructionId at, const Pending& pending, const Conflict& conflict) {
    const auto [known, isNew] = confirmed_.try_emplace({block_, at, pending.registers, pending.queue});
    if (!isNew)
      return known->second;
    const bool isVector = !isScalar(pending.registers.first);
    // `room` is how many of the queue's operations from here back can be in flight at the use.
    const auto step = [&](InstructionId id, unsigned& room) {
      const QueueEntries entries = counters_.entriesOf(body_[id]);
      if (const QueueEntry* entry = entries.find(pending.queue)) {
        bool holds = false;
        forEachHeld(body_, id, *entry,
                    [&](RegRange registers, bool) { holds |= registers == pending.registers; });
        if (holds)
          return Verdict::Origin;
        room -= isOrdered(pending.queue) ? 1 : 0;
      }
      if (const std::optional<Wait> wait = counters_.waitOf(body_[id]))
        room = std::min(room, counters_.leftBy(*wait, pending.queue));
      // Under another EXEC the two writes may well be to different lanes.
      const bool mayBeOtherLanes =
          conflict.kind == Kind::OverwritesResult && isVector && body_.writes(id, Exec);
      return room == 0 || mayBeOtherLanes ? Verdict::Safe : Verdict::Continue;
    };
    const unsigned room = counters_.largest(counters_.counterOf(pending.queue));
    return known->second = paths_.findOrigin(
               {block_, at, pending.operation, room, isVector && conflict.kind != Kind::Return}, step);
  }

  /// Reports what `judge` finds wrong with `use`, which is `at` or is in the function that `at` calls. The
  /// state goes on as if the wait were there.
  template <typename Judge>
  void checkUse(InFlight& state, InstructionId at, InstructionId use, Judge judge) {
    MissingWait missing{use, use == at ? body_.graph.blocks[block_].first : use};
    std::erase_if(state.pending, [&](const Pending& pending) {
      std::optional<Conflict> conflict = judge(pending);
      if (!conflict)
        return false;
      const Counter counter = counters_.counterOf(pending.queue);
      if (pending.reportedAt != NoInstruction) {
        results_[block_].tightenings.push_back(
            {pending.reportedAt, use, counter, pending.youngerWhenReported});
        return true;
      }
      const std::optional<InstructionId> origin = confirm(at, pending, *conflict);
      if (origin && pending.younger < missing.needed[counter]) {
        conflict->operation = *origin;
        const auto isOnCounter = [&](const Conflict& c) { return counters_.counterOf(c.queue) == counter; };
        const auto last =
            std::ranges::find_if(missing.conflicts.rbegin(), missing.conflicts.rend(), isOnCounter);
        if (std::ranges::count_if(missing.conflicts, isOnCounter) > 1 ||
            (last != missing.conflicts.rend() && last->operation == *origin))
          missing.conflicts.erase(std::prev(last.base()));
        missing.conflicts.push_back(*conflict);
        missing.needed.tighten(counter, pending.younger);
      }
      // An overwrite that we let pass leaves the operation in flight for the reads to come.
      return origin || conflict->kind != Kind::OverwritesResult;
    });
    if (missing.conflicts.empty())
      return;
    state.await(counters_, missing.needed);
    for (Pending& pending : state.pending) {
      if (missing.needed.covers(counters_.counterOf(pending.queue))) {
        pending.reportedAt = use;
        pending.youngerWhenReported = pending.younger;
      }
    }
    markBusy(state);
    results_[block_].missing.push_back(std::move(missing));
  }

  /// Callers count on a function's loads being complete, unless this file has its own agreement with them.
  void checkReturn(InFlight& state, InstructionId id) {
    if (body_.function.isEntryPoint())
      return;
    if (!keepsConvention_)
      keepsConvention_ = counters_.waitOf(body_[body_.function.first]) || !isCalledInFile();
    if (!*keepsConvention_)
      return;
    checkUse(state, id, id, [](const Pending& p) {
      return p.isSource ? std::nullopt
                        : std::optional(Conflict{p.operation, p.queue, Kind::Return, p.registers});
    });
  }

  bool isCalledInFile() const {
    return std::ranges::any_of(analysis_.functions, [&](const Function& caller) {
      return std::ranges::count(callsOf(caller), body_.function.id, &Call::callee) > 0;
    });
  }

  /// A caller may leave arguments in flight, because a function waits when it starts. This one may not.
  void checkCallee(InFlight& state, InstructionId id) {
    const std::vector<Call>& calls = callsOf(body_.function);
    const auto call = std::ranges::lower_bound(calls, id, {}, &Call::instruction);
    if (call == calls.end() || call->instruction != id || call->callee == NoFunction)
      return;
    const FlowGraph& callee = graphOf(analysis_.functions[call->callee]);
    if (callee.blocks.empty())
      return;
    const InstructionId end = std::min(callee.blocks[0].end, callee.blocks[0].first + LongestPrologue);
    for (InstructionId use = callee.blocks[0].first; use < end && !state.pending.empty(); ++use) {
      if (body_[use].opcode == Opcode::Opaque)
        return;
      if (const std::optional<Wait> wait = counters_.waitOf(body_[use]))
        state.await(counters_, *wait);
      checkUse(state, id, use, [&](const Pending& pending) { return conflictOf(use, pending); });
      for (const QueueEntry entry : counters_.entriesOf(body_[use]))
        state.issue(body_, counters_, use, {entry.queue});
    }
  }

  /// A subroutine has a block for each call of it, and all share one finding.
  std::vector<MissingWait> collect() {
    std::map<InstructionId, MissingWait> byUse;
    for (const auto& [block, result] : results_)
      for (const MissingWait& missing : result.missing)
        byUse.try_emplace(missing.use, missing).first->second.needed.tighten(missing.needed);
    for (const auto& [block, result] : results_) {
      for (const Tightening& later : result.tightenings) {
        const auto found = byUse.find(later.reportedAt);
        if (found != byUse.end() && later.count < found->second.needed[later.counter]) {
          found->second.needed.tighten(later.counter, later.count);
          found->second.tightenedBy = later.use;
        }
      }
    }
    std::vector<MissingWait> all;
    all.reserve(byUse.size());
    for (auto& [use, missing] : byUse)
      all.push_back(std::move(missing));
    return all;
  }

  const Analysis& analysis_;
  const FunctionBody& body_;
  const Counters& counters_;
  flow::PathFinder paths_;
  BlockIndex block_ = 0;
  /// At least the registers of what is in flight, so that most instructions need no closer look.
  RegSet busy_;
  std::map<BlockIndex, BlockResult> results_;
  std::map<std::tuple<BlockIndex, InstructionId, RegRange, Queue>, std::optional<InstructionId>> confirmed_;
  std::optional<bool> keepsConvention_;
};

} // namespace

WaitFindings findMissingWaits(const FunctionBody& body, const Counters& counters) {
  return Finder(body, counters).run();
}

} // namespace wavelens::timing

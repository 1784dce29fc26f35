#include "timing/missing_waits.h"

#include "analysis/call_graph.h"
#include "flow/solver.h"
#include "timing/in_flight.h"

#include <map>

namespace wavelens::timing {
namespace {

using Kind = Conflict::Kind;
using Verdict = flow::PathFinder::Verdict;

/// What a caller leaves in flight is followed through this many calls, and through this many instructions of
/// them for each function that is checked.
constexpr unsigned DeepestCall = 4;
constexpr std::size_t InstructionsInCallees = 1'000'000;

/// A later use needs the wait that was found missing at `reportedAt` to be tighter.
struct Tightening {
  InstructionId reportedAt = NoInstruction;
  InstructionId use = NoInstruction;
  Counter counter = Counter::Load;
  unsigned count = 0;
  bool isDistant = false;
};

struct BlockResult {
  std::vector<MissingWait> missing;
  std::vector<Tightening> tightenings;
};

/// What is in flight on both sides of a call.
struct Passage {
  InFlight before;
  InFlight after;
};

/// A function is searched for its own operations. At a call, another Finder takes what is then in flight
/// through the callee. What the callee itself leaves in flight is the same at each call, so that is worked
/// out once.
class Finder {
public:
  enum class Calls : bool { Ignore, Follow };

  Finder(const Function& function, Calls calls)
      : rules_(WaitRules::of(function)), body_(rules_.body), counters_(rules_.counters), calls_(calls),
        paths_(body_.pathFinder()) {}

  WaitFindings run() {
    solve();
    undecided_.insert(paths_.undecided().begin(), paths_.undecided().end());
    return {collect(), std::move(undecided_)};
  }

private:
  void solve() {
    for (const Block& block : body_.graph.blocks)
      if (block.ending == Block::Ending::Call)
        passages_.try_emplace(block.end - 1);
    flow::solve<InFlight>(body_.graph, [&](BlockIndex block, InFlight& state) { visit(block, state); });
  }

  void visit(BlockIndex index, InFlight& state) {
    const Block& block = body_.graph.blocks[index];
    block_ = index;
    results_.erase(index);
    if (caller_ && index == 0)
      state.join(inherited_);
    markBusy(state);
    for (InstructionId id = block.first; id < block.end && !(caller_ && state.pending.empty()); ++id)
      step(state, id);
    if (block.ending == Block::Ending::Call || block.ending == Block::Ending::Jump)
      passCall(state, block.end - 1);
    if (block.ending == Block::Ending::Return && !state.pending.empty())
      checkReturn(state, block.end - 1);
    if (block.ending == Block::Ending::Jump)
      onReturn_.join(state);
  }

  void step(InFlight& state, InstructionId id) {
    if (body_[id].opcode == Opcode::Opaque)
      state.pending.clear();
    if (!state.pending.empty()) {
      if (const std::optional<Progress> progress = rules_.progressAt(id)) {
        state.await(rules_, *progress);
        markBusy(state);
      }
      advanceSome(state, id);
      if (touchesBusy(id) || (body_[id].info().memory.queue && hasUnnamed_))
        checkUse(state, id, [&](const Pending& pending) { return conflictOf(id, pending); });
    }
    for (QueueEntry entry : rules_.entriesAt(id)) {
      if (caller_)
        entry = {.queue = entry.queue, .slots = entry.slots};
      state.issue(rules_, id, entry);
      hasUnnamed_ |= entry.effect != Effect::None || isAlu(entry.queue);
      if (!isAlu(entry.queue))
        forEachHeld(body_, id, entry, [&](RegRange registers, bool) { busy_.add(registers); });
    }
  }

  /// What an instruction does to some operations, without being a wait for their counter.
  void advanceSome(InFlight& state, InstructionId id) const {
    const OpcodeInfo& info = body_[id].info();
    if (info.is(Operation::AwaitBarrier))
      for (Pending& p : state.pending)
        p.distance = isAlu(p.queue) ? Pending::Distant : 0;
    // A barrier has answered s_barrier_signal_isfirst by the time that it is passed.
    if (info.is(Operation::AwaitBarrier))
      std::erase_if(state.pending, [&](const Pending& p) {
        if (!p.registers.contains(Reg::Scc) || !body_[p.operation].info().is(Operation::SignalBarrier))
          return false;
        const std::optional<std::int64_t> barrier =
            body_.program.immediate(body_.program.operandsOf(body_[p.operation]).back());
        return !barrier || static_cast<std::uint16_t>(*barrier) == body_.lastImmediate(body_[id]);
      });
    // A load that overwrites the sources of an earlier access is translated after it.
    if (!info.memory.isVector || !info.hasResult() || !rules_.stateAt(id).replaysGroups())
      return;
    Progress progress;
    for (const Pending& p : state.pending)
      if (p.queue == Queue::VectorTranslation && body_.writes(id, p.registers))
        progress.wait.tighten(Counter::Translation, p.younger);
    state.await(rules_, progress);
  }

  void markBusy(const InFlight& state) {
    busy_ = {};
    hasUnnamed_ = false;
    for (const Pending& pending : state.pending) {
      if (pending.effect != Effect::None || isAlu(pending.queue))
        hasUnnamed_ = true;
      else
        busy_.add(pending.registers);
    }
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

  /// Whether the hardware sees to it that the instruction does not disturb the operation.
  bool isKeptInOrder(InstructionId id, const Pending& pending) const {
    const OpcodeInfo& info = body_[id].info();
    switch (counters_.counterOf(pending.queue)) {
    case Counter::VaVdst:
      // An LDS-direct load has a count of its own for the VALU, which is a matter for the hazard table.
      return !info.memory.queue || info.is(Trait::LdsDirect) || !rules_.stateAt(id).isExpert();
    case Counter::VmVsrc:
      return !rules_.stateAt(id).isExpert() || info.is(Trait::LdsDirect) ||
             (pending.queue == Queue::LdsSources ? info.is(Trait::Ds) : info.memory.isVector);
    default:
      return false;
    }
  }

  std::optional<Conflict> conflictOf(InstructionId id, const Pending& pending) const {
    const Instruction& instruction = body_[id];
    if (pending.effect != Effect::None)
      return rules_.needs(id, pending.effect)
                 ? std::optional(
                       Conflict{pending.operation, pending.queue, Kind::Overtakes, {}, pending.effect})
                 : std::nullopt;
    if (isKeptInOrder(id, pending))
      return std::nullopt;
    // A load names its destination again only because it may leave part of it alone.
    const bool onlyLoads = instruction.info().mayLoad && !instruction.info().mayStore;
    std::optional<Conflict> conflict;
    body_.forEachAccess(id, [&](const Access& access) {
      if (!access.registers.overlaps(pending.registers) ||
          !(collide(narrowed(instruction, access), pending.registers) ||
            (!dependsOnMode(counters_.counterOf(pending.queue)) && mayUndo(pending, instruction, access))))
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

  bool starts(InstructionId id, QueueEntry entry, const Pending& pending) const {
    bool holds = pending.effect != Effect::None && entry.effect == pending.effect;
    forEachHeld(body_, id, entry, [&](RegRange registers, bool isSource) {
      holds |= registers == pending.registers && isSource == pending.isSource;
    });
    return holds && !caller_;
  }

  /// Takes a search back over a call. `origin` becomes the operation, if the callee started it.
  Verdict judgeCall(const Passage& passage, const Pending& pending, unsigned& room,
                    InstructionId& origin) const {
    const Pending* after = passage.after.find(pending);
    if (!after || after->younger >= room)
      return Verdict::Safe;
    const Pending* before = passage.before.find(pending);
    if (!before || before->operation != after->operation) {
      origin = after->operation;
      return Verdict::Origin;
    }
    room -= after->younger - std::min(before->younger, after->younger);
    return Verdict::Continue;
  }

  /// The operation that a conflict before `at` comes from, if some possible path has it still in flight.
  std::optional<InstructionId> confirm(InstructionId at, const Pending& pending, Kind kind) {
    const auto [known, isNew] = confirmed_.try_emplace(
        {block_, at, pending.registers, pending.queue, pending.isSource, pending.effect, kind});
    if (!isNew)
      return known->second;
    const bool isVector = !isScalar(pending.registers.first);
    // Under another EXEC the second write may well be to different lanes.
    const bool mayBeOtherLanes =
        isVector && (kind == Kind::OverwritesResult ||
                     (kind == Kind::OverwritesSource && dependsOnMode(counters_.counterOf(pending.queue))));
    const InstructionId entry = body_.graph.blocks[0].first;
    const Pending* inherited = inherited_.find(pending);
    InstructionId elsewhere = NoInstruction;
    // `room` is how many of the queue's operations from here back can be in flight at the use.
    const auto step = [&](InstructionId id, unsigned& room) {
      if (const Control control = body_[id].info().control; control != Control::Next) {
        const auto passage = passages_.find(id);
        if (const Verdict verdict = passage == passages_.end()
                                        ? Verdict::Continue
                                        : judgeCall(passage->second, pending, room, elsewhere);
            verdict != Verdict::Continue)
          return verdict;
      }
      const QueueEntries entries = rules_.entriesAt(id);
      if (const QueueEntry* issued = entries.find(pending.queue)) {
        if (starts(id, *issued, pending))
          return Verdict::Origin;
        room -= isOrdered(pending.queue) ? 1 : 0;
      }
      if (const std::optional<Progress> progress = rules_.progressAt(id))
        room = std::min(room, rules_.leftBy(*progress, pending.queue));
      if (room == 0 || (mayBeOtherLanes && body_.writes(id, Exec)))
        return Verdict::Safe;
      return id == entry && inherited && inherited->younger < room ? Verdict::Origin : Verdict::Continue;
    };
    const unsigned room = counters_.largest(counters_.counterOf(pending.queue));
    std::optional<InstructionId> origin =
        inherited && at == entry
            ? entry
            : paths_.findOrigin({block_, at, pending.operation, room, isVector && kind != Kind::Return, true},
                                step);
    if (origin && passages_.contains(*origin) && elsewhere != NoInstruction)
      origin = elsewhere;
    else if (origin && inherited)
      origin = caller_->confirm(call_, *inherited, kind);
    return known->second = origin;
  }

  /// Reports what `judge` finds wrong with `use`. The state goes on as if the wait were there.
  template <typename Judge>
  void checkUse(InFlight& state, InstructionId use, Judge judge) {
    MissingWait missing{use, body_.graph.blocks[block_].first};
    std::erase_if(state.pending, [&](const Pending& pending) {
      std::optional<Conflict> conflict = judge(pending);
      if (!conflict)
        return false;
      const Counter counter = counters_.counterOf(pending.queue);
      if (pending.reportedAt != NoInstruction) {
        results_[block_].tightenings.push_back(
            {pending.reportedAt, use, counter, pending.youngerWhenReported, pending.isDistant()});
        return true;
      }
      const std::optional<InstructionId> origin = confirm(use, pending, conflict->kind);
      missing.isDistant &= !origin || pending.isDistant();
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
      return origin || (conflict->kind != Kind::OverwritesResult && conflict->kind != Kind::Overtakes);
    });
    if (missing.conflicts.empty())
      return;
    state.await(rules_, {missing.needed});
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
      keepsConvention_ = !caller_ && (body_.waitsOnEntry() || !isCalledInFile());
    if (*keepsConvention_)
      checkUse(state, id, [](const Pending& p) {
        return p.isSource || p.registers.empty() || isAlu(p.queue)
                   ? std::nullopt
                   : std::optional(Conflict{p.operation, p.queue, Kind::Return, p.registers});
      });
    if (!caller_ && calls_ == Calls::Follow)
      return;
    std::erase_if(state.pending, [&](const Pending& p) { return !confirm(id, p, Kind::Return); });
    onReturn_.join(state);
  }

  bool isCalledInFile() const {
    const Analysis& analysis = *body_.function.analysis;
    return analysis.results.get("called functions", [&] {
      std::vector<bool> isCalled(analysis.functions.size());
      for (const Function& caller : analysis.functions)
        for (const Call& call : callsOf(caller))
          if (call.callee != NoFunction)
            isCalled[call.callee] = true;
      return isCalled;
    })[body_.function.id];
  }

  /// A caller may leave arguments in flight, because a function waits when it starts. One in this file may
  /// not, and may leave its own operations in flight too. Any other has waited for everything before it
  /// returns.
  void passCall(InFlight& state, InstructionId id) {
    Passage& passage = passages_[id];
    const InFlight before = std::exchange(state, {});
    const Function* callee = calls_ == Calls::Follow ? body_.calleeAt(id) : nullptr;
    if (!callee)
      return;
    InFlight handed = before;
    std::erase_if(handed.pending, [&](const Pending& p) {
      return p.effect == Effect::ScratchStore && !top().rules_.needs(p.effect) &&
             !WaitRules::of(*callee).needs(p.effect);
    });
    if (!handed.pending.empty())
      state = followInto(*callee, id, std::move(handed));
    // The convention lets only stores outlive a function.
    if (!caller_ && (rules_.needs(Effect::ScratchStore) || rules_.needs(Effect::WriteBack) ||
                     !WaitRules::of(*callee).body.waitsOnEntry()))
      state.join(leftInFlightBy(*callee));
    passage.before.join(before);
    passage.after.join(state);
  }

  Finder& top() { return caller_ ? caller_->top() : *this; }

  InFlight followInto(const Function& callee, InstructionId call, InFlight handed) {
    Finder inner(callee, depth_ + 1 < DeepestCall ? Calls::Follow : Calls::Ignore);
    inner.caller_ = this;
    inner.call_ = call;
    inner.depth_ = depth_ + 1;
    inner.inherited_ = std::move(handed);
    // Most functions wait for all of it at once.
    InFlight state;
    inner.visit(0, state);
    if (!state.pending.empty()) {
      top().visitedInCallees_ += callee.end - callee.first;
      if (top().visitedInCallees_ <= InstructionsInCallees)
        inner.solve();
      else
        undecided_.insert(call);
    }
    for (auto& [block, result] : inner.results_) {
      std::ranges::move(result.missing, std::back_inserter(results_[block_].missing));
      std::ranges::move(result.tightenings, std::back_inserter(results_[block_].tightenings));
    }
    undecided_.merge(inner.undecided_);
    undecided_.insert(inner.paths_.undecided().begin(), inner.paths_.undecided().end());
    return std::move(inner.onReturn_);
  }

  static const InFlight& leftInFlightBy(const Function& function) {
    return function.results.get("in flight on return", [&] {
      Finder finder(function, Calls::Ignore);
      finder.solve();
      return std::move(finder.onReturn_);
    });
  }

  /// A subroutine has a block for each call of it, and all share one finding.
  std::vector<MissingWait> collect() {
    std::map<InstructionId, MissingWait> byUse;
    for (const auto& [block, result] : results_)
      for (const MissingWait& missing : result.missing) {
        MissingWait& shared = byUse.try_emplace(missing.use, missing).first->second;
        shared.needed.tighten(missing.needed);
        shared.isDistant &= missing.isDistant;
      }
    for (const auto& [block, result] : results_) {
      for (const Tightening& later : result.tightenings) {
        const auto found = byUse.find(later.reportedAt);
        if (found != byUse.end())
          found->second.isDistant &= later.isDistant;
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

  const WaitRules& rules_;
  const FunctionBody& body_;
  const Counters& counters_;
  const Calls calls_;
  flow::PathFinder paths_;
  /// In a callee: the search that came here through `call_`, and what it had in flight. Nothing else is
  /// followed.
  Finder* caller_ = nullptr;
  InstructionId call_ = NoInstruction;
  unsigned depth_ = 0;
  InFlight inherited_;
  InFlight onReturn_;
  std::map<InstructionId, Passage> passages_;
  std::size_t visitedInCallees_ = 0;
  std::set<InstructionId> undecided_;
  BlockIndex block_ = 0;
  /// At least the registers of what is in flight, so that most instructions need no closer look.
  RegSet busy_;
  /// `busy_` leaves out effects and the VALU, which only memory instructions can run into. One may be in
  /// flight.
  bool hasUnnamed_ = false;
  std::map<BlockIndex, BlockResult> results_;
  std::map<std::tuple<BlockIndex, InstructionId, RegRange, Queue, bool, Effect, Kind>,
           std::optional<InstructionId>>
      confirmed_;
  std::optional<bool> keepsConvention_;
};

} // namespace

WaitFindings findMissingWaits(const Function& function) {
  return Finder(function, Finder::Calls::Follow).run();
}

} // namespace wavelens::timing

// Paths that meet again are merged, unless they differ in an address. Then a few are kept and the rest
// dropped, which loses no certainty: whatever is found is found on a path that was followed.
#include "workgroup/explorer.h"

#include "analysis/call_graph.h"
#include "support/time_limit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace wavelens::workgroup {
namespace {

using Kind = Term::Kind;

/// In steps of one wave, for each instruction of the file's code that the kernel can reach, and on top of
/// that.
constexpr std::int64_t BudgetForEachInstruction = 48;
constexpr std::int64_t FreeBudget = 20'000;
constexpr std::size_t MostPathsAtOnePlace = 4;
constexpr unsigned MostForks = 4;
constexpr std::size_t DeepestCall = 8;
/// Each fork copies what a wave knows of all the loops that it is in.
constexpr std::size_t DeepestLoop = 64;
/// A loop whose count is not known is followed for this many trips, which takes three buffers round once and
/// back.
constexpr unsigned OpenTrips = 4;
/// One whose count is known is followed for this many, and fewer once it has been run often.
constexpr unsigned CountedTrips = 17;
constexpr unsigned FewTrips = 2;
constexpr unsigned OftenRun = 64;
constexpr std::int64_t WorkgroupBarrier = -1;

const Block& blockOf(const Frame& frame) { return frame.slice->body.graph.blocks[frame.block]; }

/// Of two waves at one place, the one with the lower rank is dropped first.
auto rankOf(const Wave& wave) { return std::pair(wave.exec != 0, !wave.facts.areDoubtful()); }

auto inLds(const std::vector<InFlight>& entries) {
  return llvm::make_filter_range(entries, [](const InFlight& entry) { return entry.access->isLds; });
}
auto placeOf(const InFlight& entry) { return std::pair(entry.access->instruction, entry.younger); }

/// The register holds a symbol whose value the wave's path has decided, and a merge would lose that.
bool isPinned(const Wave& wave, std::size_t slot) {
  const Term* term = slot < wave.registers.size() ? &wave.registers[slot] : nullptr;
  return term && term->symbol != 0 && !term->lanes && wave.facts.valueOf(term->symbol);
}

void addInFlight(std::vector<InFlight>& into, const std::vector<InFlight>& others) {
  for (const InFlight& other : others) {
    const auto same = std::ranges::find(into, other.access, &InFlight::access);
    if (same == into.end())
      into.push_back(other);
    else
      same->younger = std::min(same->younger, other.younger);
  }
}

} // namespace

Explorer::Explorer(const Function& kernel, Machine& machine, Findings& findings, InstructionId probe)
    : kernel_(kernel), program_(kernel.program()), machine_(machine), findings_(findings), probe_(probe),
      budget_(FreeBudget) {
  for (const Function* function : reachableFrom(kernel))
    budget_ += BudgetForEachInstruction * (function->end - function->first);
  budget_ *= findings.waves;
}

void Explorer::fallShort(InstructionId at, std::string_view reason) {
  if (!findings_.shortfall)
    findings_.shortfall = {at, reason};
}

void Explorer::note(Mismatch mismatch, const Wave& wave) {
  mismatch.wave = wave.number;
  if (!wave.facts.areDoubtful() && findings_.waves > 1 &&
      std::ranges::count(findings_.mismatches, mismatch.barrier, &Mismatch::barrier) == 0)
    findings_.mismatches.push_back(mismatch);
}

void Explorer::finish() {
  if (namedWait_ && !signalsNamed_ && !findings_.shortfall)
    findings_.mismatches.push_back(*namedWait_);
}

std::vector<Stop> Explorer::advance(Wave wave) {
  queue(std::move(wave));
  while (!open_.empty()) {
    checkpoint();
    auto next = open_.extract(open_.begin());
    for (Wave& one : next.mapped())
      run(std::move(one));
  }
  std::vector<Stop> stops;
  for (auto& [place, waves] : std::exchange(stops_, {}))
    for (Wave& one : waves)
      stops.push_back({std::move(one), place.first});
  return stops;
}

void Explorer::queue(Wave&& wave, bool isBackEdge) {
  Position position;
  for (const Frame& frame : wave.stack)
    position.append({2 * frame.block, frame.step});
  // The next trip starts once all paths through this one have come back.
  if (const Frame& frame = wave.stack.back(); isBackEdge)
    std::tie(position.end()[-2], position.back()) =
        std::pair(2 * frame.slice->blocks[frame.block].loopEnd + 1, ~frame.block);
  join(open_[position], std::move(wave));
}

void Explorer::join(Waves& others, Wave&& wave) {
  for (Wave& other : others)
    if (merge(other, wave))
      return;
  if (others.size() < MostPathsAtOnePlace)
    others.push_back(std::move(wave));
  else if (Wave& worst = *std::ranges::min_element(others, {}, rankOf); rankOf(worst) < rankOf(wave))
    worst = std::move(wave);
}

bool Explorer::merge(Wave& into, const Wave& other) {
  if (into.stack.empty()) {
    into.facts.keepCommon(other.facts);
    return true;
  }
  const Frame& frame = into.stack.back();
  if (into.exec != other.exec || into.signal != other.signal || into.mayBeOrdered != other.mayBeOrdered ||
      frame.slice != other.stack.back().slice)
    return false;
  // What tells the two paths apart picks between their values.
  std::optional<ConditionId> condition;
  for (const Fact& ours : into.facts)
    for (const Fact& theirs : other.facts)
      if (!condition && ours.contradicts(theirs))
        condition = machine_.conditions.simple(ours, theirs);
  // What follows may turn on the same condition, and wait for just what its own path has left in flight.
  if (!(condition && machine_.conditions.isDoubtful(*condition)) &&
      !llvm::equal(llvm::map_range(inLds(into.inFlight), placeOf),
                   llvm::map_range(inLds(other.inFlight), placeOf)))
    return false;
  if (!condition)
    condition = machine_.alu.maskWhere(Term{}, 1, true)[0].condition;
  const Slice::BlockFacts& block = frame.slice->blocks[frame.block];
  RegSet forLds = block.neededForLds;
  for (const BlockIndex next :
       frame.step == 0 ? std::span<const BlockIndex>{} : frame.slice->body.graph.successors[frame.block])
    forLds.join(frame.slice->blocks[next].neededForLds);
  std::vector<std::pair<std::size_t, Term>> changes;
  const std::vector<Reg>& slots = machine_.slots();
  into.registers.resize(slots.size());
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    const bool isSame = slot < other.registers.size() && into.registers[slot] == other.registers[slot];
    if ((frame.step == 0 && !block.needed.has(slots[slot])) ||
        (isSame && !(isPinned(into, slot) && isPinned(other, slot))))
      continue;
    const Term ours = machine_.read(into, slots[slot]), theirs = machine_.read(other, slots[slot]);
    const Term both = machine_.alu.choose(*condition, ours, theirs);
    const bool losesAddress = forLds.has(slots[slot]) && ours.isNumber() && theirs.isNumber() &&
                              !both.is(Kind::Choice) && both != ours;
    if ((isSame && ours != theirs) || (losesAddress && !machine_.conditions.isDoubtful(*condition)))
      return false;
    changes.emplace_back(slot, both);
  }
  for (auto& [slot, term] : changes)
    into.registers[slot] = std::move(term);
  for (auto& [place, term] : into.frame)
    term = other.frame.contains(place) ? machine_.alu.choose(*condition, term, other.frame.at(place))
                                       : Term::lost(true);
  into.facts.keepCommon(other.facts);
  addInFlight(into.inFlight, other.inFlight);
  addInFlight(into.unordered, other.unordered);
  for (std::size_t i = 0; i < std::min(into.trips.size(), other.trips.size()); ++i)
    if (other.trips[i].count > into.trips[i].count)
      into.trips[i] = other.trips[i];
  into.sequence = std::max(into.sequence, other.sequence);
  into.widenings = std::max(into.widenings, other.widenings);
  into.hasLooped &= other.hasLooped;
  into.hasJoined |= other.hasJoined;
  budget_ -= std::ssize(changes);
  return true;
}

void Explorer::split(Wave&& wave, ConditionId condition, llvm::function_ref<void(Wave&&, bool)> goOn) {
  Facts ifTrue = wave.facts, ifFalse = std::exchange(wave.facts, {});
  const bool mayFail = machine_.conditions.assume(condition, false, ifFalse);
  const bool mayHold = machine_.conditions.assume(condition, true, ifTrue);
  if (mayHold && mayFail) {
    Wave copy = wave;
    copy.facts = std::move(ifTrue);
    wave.facts = std::move(ifFalse);
    goOn(std::move(copy), true);
  } else {
    wave.facts = mayHold ? std::move(ifTrue) : std::move(ifFalse);
  }
  if (mayHold || mayFail)
    goOn(std::move(wave), !mayFail);
}

void Explorer::run(Wave&& wave, unsigned forks) {
  Frame& frame = wave.stack.back();
  const std::vector<Slice::Step>& steps = frame.slice->blocks[frame.block].steps;
  while (frame.step < steps.size()) {
    checkpoint();
    const Slice::Step& step = steps[frame.step];
    const OpcodeInfo& info = program_.instructions[step.instruction].info();
    if (info.control != Control::Next)
      break;
    if (--budget_ <= 0)
      return fallShort(step.instruction, "the run has used up its budget");
    if (isBarrier(info)) {
      ++frame.step;
      if (!meetBarrier(wave, step.instruction))
        return;
      continue;
    }
    if (step.instruction == probe_ && onProbe)
      onProbe(wave, false);
    const LaneMask exec = wave.exec;
    if (const std::optional<Machine::Obstacle> obstacle = machine_.execute(wave, step))
      return obstacle->condition && forks < MostForks
                 ? split(
                       std::move(wave), *obstacle->condition,
                       [&](Wave&& part, bool) { run(std::move(part), forks + 1); })
                 : fallShort(step.instruction, "the run cannot follow what it does");
    if (step.instruction == probe_ && onProbe)
      onProbe(wave, true);
    ++frame.step;
    // Paths that differ only in EXEC meet again here.
    if (forks > 0 || wave.exec != exec || info.writes(Reg::ExecLo) ||
        program_.registers(program_.instructions[step.instruction], Role::Sdst).overlaps(Exec))
      return queue(std::move(wave));
  }
  leave(std::move(wave));
}

bool Explorer::meetBarrier(Wave& wave, InstructionId id) {
  using enum Operation;
  constexpr unsigned MemberShift = 16, MemberMask = 0x7F;
  const Instruction& instruction = program_.instructions[id];
  const OpcodeInfo& info = instruction.info();
  const std::span<const Operand> operands = program_.operandsOf(instruction);
  const std::optional<std::int64_t> named = operands.empty() ? std::nullopt : program_.immediate(operands[0]);
  // A number from M0 is that of a named barrier.
  const std::int64_t which =
      info.is(Barrier) ? WorkgroupBarrier : static_cast<std::int16_t>(named.value_or(1));
  machine_.await(wave, id);
  if (which >= 0) {
    wave.hasJoined |= info.is(JoinBarrier);
    signalsNamed_ |= info.is(SignalBarrier) || info.is(LeaveBarrier);
    if (const Term m0 = machine_.read(wave, Reg::M0);
        info.is(InitBarrier) && !named && m0.isConstant() &&
        (m0.number >> MemberShift & MemberMask) > findings_.waves)
      note({Mismatch::Kind::TooManyMembers, id}, wave);
    if (info.is(AwaitBarrier) && which > 0) {
      wave.mayBeOrdered = true;
      fallShort(id, "what a named barrier orders is not followed");
      if (!wave.hasJoined)
        note({Mismatch::Kind::WaitWithoutJoin, id}, wave);
      else if (!wave.facts.areDoubtful())
        namedWait_ = {Mismatch::Kind::NeverSignalled, id, wave.number};
    }
  }
  if (which != WorkgroupBarrier)
    return true;
  if (info.is(Barrier) || info.is(SignalBarrier)) {
    if (wave.signal != NoInstruction)
      note({Mismatch::Kind::SignalTwice, id, 0, wave.signal}, wave);
    wave.signal = id;
    wave.unordered = wave.inFlight;
    for (InFlight& entry : wave.unordered)
      entry.passed = id;
  }
  if (!info.is(Barrier) && !info.is(AwaitBarrier))
    return true;
  if (std::exchange(wave.signal, NoInstruction) == NoInstruction)
    note({Mismatch::Kind::WaitWithoutSignal, id}, wave);
  Position position;
  for (const Frame& frame : wave.stack)
    position.push_back(frame.block);
  join(stops_[{id, position}], std::move(wave));
  return false;
}

void Explorer::leave(Wave&& wave) {
  const Frame frame = wave.stack.back();
  const Block& block = blockOf(frame);
  const Instruction& last = program_.instructions[block.end - 1];
  const std::span<const BlockIndex> successors = frame.slice->body.graph.successors[frame.block];
  if (--budget_ <= 0)
    return fallShort(block.end - 1, "the run has used up its budget");
  switch (block.ending) {
  case Block::Ending::Unknown:
    return fallShort(block.end - 1, "where it jumps to is not known");
  case Block::Ending::Call:
  case Block::Ending::Jump:
    return call(std::move(wave), block.end - 1, block.ending == Block::Ending::Call);
  case Block::Ending::Return:
    std::erase_if(wave.trips, [&](const Trip& trip) { return trip.depth == wave.stack.size(); });
    wave.stack.pop_back();
    if (!wave.stack.empty() && blockOf(wave.stack.back()).next != NoBlock) {
      const BlockIndex next = blockOf(wave.stack.back()).next;
      return jump(std::move(wave), next);
    }
    [[fallthrough]];
  case Block::Ending::End:
    wave.stack.clear();
    return join(stops_[{NoInstruction, {}}], std::move(wave));
  case Block::Ending::Successors:
    break;
  }
  if (successors.size() == 1)
    return jump(std::move(wave), successors[0]);
  if (last.info().control != Control::ConditionalBranch)
    return fallShort(block.end - 1, "it may jump to several places");
  const Term taken = machine_.isTaken(wave, last);
  if (taken.isConstant())
    return jump(std::move(wave), taken.number != 0 ? block.taken : block.next);
  split(std::move(wave), taken.condition, [&](Wave&& part, bool outcome) {
    jump(std::move(part), (outcome ? taken.number : taken.otherwise) != 0 ? block.taken : block.next);
  });
}

void Explorer::call(Wave&& wave, InstructionId id, bool returns) {
  const auto calls =
      std::ranges::equal_range(callsOf(wave.stack.back().slice->body.function), id, {}, &Call::instruction);
  const Function* callee = calls.size() == 1 && calls.front().callee != NoFunction
                               ? &kernel_.analysis->functions[calls.front().callee]
                               : nullptr;
  if (!callee || callee->first == callee->end || wave.stack.size() == DeepestCall)
    return fallShort(id, callee ? "the calls nest too deeply" : "the callee is not known");
  if (!returns) {
    std::erase_if(wave.trips, [&](const Trip& trip) { return trip.depth == wave.stack.size(); });
    wave.stack.pop_back();
  }
  const Slice& slice = machine_.sliceOf(*callee);
  // It comes after all of the caller's block.
  if (returns)
    ++wave.stack.back().step;
  wave.stack.push_back({&slice});
  queue(std::move(wave));
}

void Explorer::jump(Wave&& wave, BlockIndex to) {
  Frame& frame = wave.stack.back();
  const Slice& slice = *frame.slice;
  const auto recordOf = [&](BlockIndex head) -> auto& {
    return loops_[{wave.number, slice.body.graph.blocks[head].first}];
  };
  for (; !wave.trips.empty() && wave.trips.back().depth == wave.stack.size() &&
         !slice.loops.isIn(to, wave.trips.back().head);
       wave.trips.pop_back())
    recordOf(wave.trips.back().head).second = true;
  const bool isBackEdge = to <= frame.block;
  frame = {&slice, to};
  if (slice.loops.loopOf(to) == to) {
    if (wave.trips.empty() || wave.trips.back().depth != wave.stack.size() || wave.trips.back().head != to) {
      if (wave.trips.size() == DeepestLoop)
        return fallShort(slice.body.graph.blocks[to].first, "the loops nest too deeply");
      const auto start = std::make_shared<const Trip::Start>(wave.facts, wave.registers);
      wave.trips.push_back({wave.stack.size(), to, 0, false, start, start});
    } else if (!goRound(wave, wave.trips.back())) {
      return;
    }
  }
  queue(std::move(wave), isBackEdge);
}

bool Explorer::goRound(Wave& wave, Trip& trip) {
  const Frame& frame = wave.stack.back();
  const InstructionId first = blockOf(frame).first;
  auto& [rounds, hasBeenLeft] = loops_[{wave.number, first}];
  const bool isOpen = trip.before->facts != wave.facts;
  if (trip.isWidened)
    return false;
  const Slice::BlockFacts& head = frame.slice->blocks[frame.block];
  const auto areUnchanged = [&](const RegSet& registers) {
    return wave.frame.empty() && llvm::all_of(llvm::seq(wave.registers.size()), [&](std::size_t slot) {
             return !registers.has(machine_.slots()[slot]) ||
                    (slot < trip.before->registers.size() &&
                     wave.registers[slot] == trip.before->registers[slot]);
           });
  };
  // Only another wave can end a loop in which nothing changes.
  if (trip.count > 0 && wave.hasLooped && areUnchanged(head.needed) &&
      frame.slice->turnsOnMemory(frame.block)) {
    poll = first;
    return false;
  }
  wave.hasLooped |= isOpen;
  const bool repeatsItself = head.isPlainLoop && areUnchanged(head.neededForLds);
  const unsigned most = ++rounds > OftenRun || (isOpen && (wave.facts.areDoubtful() || repeatsItself))
                            ? FewTrips
                        : isOpen ? OpenTrips
                                 : CountedTrips;
  if (++trip.count >= most) {
    if (isOpen && hasBeenLeft)
      return false;
    widen(wave, trip);
  }
  trip.before = std::make_shared<const Trip::Start>(wave.facts, wave.registers);
  return true;
}

// Skips any number of trips: whatever has changed may have changed further, by the same amount in all waves.
void Explorer::widen(Wave& wave, Trip& trip) {
  trip.isWidened = true;
  ++wave.widenings;
  for (std::size_t slot = 0; slot < wave.registers.size(); ++slot) {
    Term& term = wave.registers[slot];
    const auto earlier = [&](const Trip::Start& start) {
      return slot < start.registers.size() ? start.registers[slot] : Term{};
    };
    if (term == earlier(*trip.before) && term == earlier(*trip.onEntry))
      continue;
    const Term skipped = Term::unknown(mix(mix(7, indexOf(machine_.slots()[slot])), wave.widenings), false);
    const bool stepsEvenly =
        machine_.alu.apply(Operation::Subtract, term, earlier(*trip.before), wave.launched).isUniform();
    term = stepsEvenly ? machine_.alu.apply(Operation::Add, term, skipped, wave.launched)
                       : Term::lost(term.isFromInput);
  }
  for (auto& [place, term] : wave.frame)
    term = term.isUniform()
               ? Term::unknown(mix(mix(8, static_cast<std::uint64_t>(place.second)), wave.widenings), false,
                               true)
               : Term::lost(false);
}

} // namespace wavelens::workgroup

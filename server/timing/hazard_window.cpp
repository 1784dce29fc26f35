#include "timing/hazard_window.h"

namespace wavelens::timing {
namespace {

using Unit = Distance::Unit;

void count(std::uint8_t& counter, unsigned more) {
  constexpr unsigned LongerThanAnyDistance = 63;
  counter = std::min(counter + more, LongerThanAnyDistance);
}

bool covers(const Recent& ours, const Recent& theirs) {
  return ours.id == theirs.id && (theirs.rules & ~ours.rules) == 0 && ours.fallsTo == theirs.fallsTo &&
         ours.elapsed.waitStates <= theirs.elapsed.waitStates && ours.elapsed.valus <= theirs.elapsed.valus &&
         ours.elapsed.sgprWrites <= theirs.elapsed.sgprWrites &&
         (ours.elapsed.hasBranched || !theirs.elapsed.hasBranched) &&
         (ours.reportedAt == theirs.reportedAt || ours.reportedAt == NoInstruction);
}

} // namespace

bool Window::join(const Window& other) {
  bool grew = (other.heldPairs & ~heldPairs) != 0;
  heldPairs |= other.heldPairs;
  for (const Recent& theirs : other.recents) {
    if (std::ranges::any_of(recents, [&](const Recent& ours) { return covers(ours, theirs); }))
      continue;
    if (recents.size() >= other.capacity)
      return !std::exchange(hasOverflowed, true) || grew;
    recents.push_back(theirs);
    grew = true;
  }
  return grew;
}

void Window::add(const Recent& recent) {
  if (recents.size() >= capacity) {
    recents.erase(recents.begin());
    hasOverflowed = true;
  }
  recents.push_back(recent);
}

unsigned Clock::waitStatesOf(const Classified& instruction) const {
  return instruction.waitStates == 0
             ? 0
             : std::max(instruction.waitStates, times_.cyclesOf(instruction.issue) / CyclesPerSlot);
}

unsigned Clock::heldBackBy(const Recent& mfma, const Classified& later) const {
  return times_.afterMfma(mfma.issue, passesOf(mfma.kinds), later.issue) / CyclesPerSlot - 1;
}

bool Clock::readsResultOf(InstructionId id, const Recent& writer) const {
  bool reads = false;
  body_.forEachAccess(id, [&](const Access& access) {
    reads |= access.usage.read && isLinkedBy(access.registers.first, Link::Sgpr) &&
             body_.writes(writer.id, access.registers);
  });
  return reads;
}

unsigned Clock::stallOf(const Window& window, InstructionId id, const Classified& instruction,
                        InstructionId except) const {
  if (body_.gpu.cdna == Cdna::None)
    return 0;
  const bool isSalu = has(instruction.kinds, Kind::Salu);
  int stall = 0;
  for (const Recent& recent : window.recents) {
    if (recent.id == except)
      continue;
    int least = 0;
    if (has(recent.kinds, Kind::Mfma))
      least = heldBackBy(recent, instruction);
    else if (isSalu && has(recent.kinds, Kind::Valu) && recent.writes.meets(instruction.reads) &&
             readsResultOf(id, recent))
      least = times_.untilScalarRead() / CyclesPerSlot - 1;
    stall = std::max(stall, least - recent.elapsed.waitStates);
  }
  return stall;
}

void Clock::advance(Window& window, InstructionId id, const Classified& instruction, RuleSet resolved) const {
  const KindSet kinds = instruction.kinds;
  const bool isValu = has(kinds, Kind::Valu) || has(kinds, Kind::LdsDma);
  const bool writesExec = has(kinds, Kind::Salu) && has(kinds, Kind::WritesExec);
  const bool writesScalar =
      instruction.writes.scalar != 0 || (has(kinds, Kind::Salu) && !has(kinds, Kind::Sopp));
  const RuleSet byWaitStates = rules_.countedIn(Unit::WaitStates), byValus = rules_.countedIn(Unit::Valus);
  const unsigned stall = stallOf(window, id, instruction), waitStates = stall + waitStatesOf(instruction);
  auto kept = window.recents.begin();
  for (Recent& recent : window.recents) {
    Elapsed& elapsed = recent.elapsed;
    count(elapsed.waitStates, waitStates);
    count(recent.stalledSinceReport, recent.reportedAt == NoInstruction ? 0 : stall);
    if (writesScalar && has(recent.kinds, Kind::WritesScratchBase))
      count(elapsed.sgprWrites, 1);
    recent.rules &= ~(resolved | (elapsed.waitStates >= recent.mostWaitStates ? byWaitStates : 0));
    if ((recent.rules & byValus) != 0) {
      count(elapsed.valus, isValu ? 1 : 0);
      count(elapsed.transcendentals, has(kinds, Kind::Transcendental) ? 1 : 0);
      count(elapsed.scalarExecWrites, writesExec ? 1 : 0);
      recent.rules &= elapsed.valus >= recent.mostValus ? ~byValus : ~RuleSet{0};
    }
    if (recent.rules != 0 && &*kept++ != &recent)
      *std::prev(kept) = recent;
  }
  window.recents.erase(kept, window.recents.end());
}

// The time of a branch counts only towards the result of an MFMA. It would hide every shorter hazard
// altogether, and its figures come from one trace.
void Clock::leave(Window& window, const Block& block) const {
  if (block.first == block.end)
    return;
  const OpcodeInfo& last = body_[block.end - 1].info();
  if (last.control != Control::Branch && last.control != Control::ConditionalBranch)
    return;
  const bool isFresh = last.condition && last.condition->tested == Reg::Scc && block.end - block.first > 1 &&
                       body_.writes(block.end - 2, {Reg::Scc, 1});
  for (Recent& recent : window.recents) {
    recent.elapsed.hasBranched = true;
    if (!has(recent.kinds, Kind::Mfma))
      continue;
    if (last.control == Control::Branch)
      count(recent.elapsed.waitStates, times_.takenBranch() / CyclesPerSlot);
    else
      recent.fallsTo = block.end;
    count(recent.elapsed.waitStates, isFresh ? times_.freshCondition() / CyclesPerSlot : 0);
  }
}

void Clock::enter(Window& window, const Block& block) const {
  for (Recent& recent : window.recents)
    if (const InstructionId next = std::exchange(recent.fallsTo, NoInstruction);
        next != NoInstruction && next != block.first)
      count(recent.elapsed.waitStates, times_.takenBranch() / CyclesPerSlot);
}

} // namespace wavelens::timing

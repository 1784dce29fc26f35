#include "timing/in_flight.h"

#include "text/strings.h"

namespace wavelens::timing {
namespace {

/// After this many slots of the VALU, an instruction has read its sources; has written its result.
constexpr unsigned SlotsToRead = 9, SlotsToWrite = 21;

Pending* findSame(std::vector<Pending>& all, const Pending& wanted) {
  const auto found = std::ranges::find_if(all, [&](const Pending& p) { return p.isSameAs(wanted); });
  return found == all.end() ? nullptr : &*found;
}

} // namespace

Half loadedHalfOf(const Gpu& gpu, const Instruction& load) {
  const Half half = load.info().memory.dataHalf;
  return half != Half::Whole && gpu.has("sramecc-support") && !contains(gpu.target.features, "-sramecc")
             ? Half::Whole
             : half;
}

const Pending* InFlight::find(const Pending& wanted) const {
  const auto found = std::ranges::find_if(pending, [&](const Pending& p) { return p.isSameAs(wanted); });
  return found == pending.end() ? nullptr : &*found;
}

void InFlight::issue(const WaitRules& rules, InstructionId id, QueueEntry entry) {
  const Counters& counters = rules.counters;
  if (entry.slots != 0 || counters.counterOf(entry.queue) == Counter::VmVsrc) {
    for (Pending& older : pending) {
      if (isAlu(older.queue)) {
        older.slots += entry.slots;
        older.distance += older.distance < Pending::Distant ? 1 : 0;
      }
    }
    std::erase_if(pending,
                  [](const Pending& p) { return p.slots >= (p.isSource ? SlotsToRead : SlotsToWrite); });
  }
  if (isOrdered(entry.queue)) {
    const unsigned largest = counters.largest(counters.counterOf(entry.queue));
    bool overflows = false;
    for (Pending& older : pending)
      if (older.queue == entry.queue)
        overflows |= ++older.younger >= largest;
    if (overflows)
      std::erase_if(pending,
                    [&](const Pending& p) { return p.queue == entry.queue && p.younger >= largest; });
  }
  const auto add = [&](const Pending& fresh) {
    if (Pending* same = findSame(pending, fresh))
      *same = fresh;
    else
      pending.push_back(fresh);
  };
  forEachHeld(rules.body, id, entry, [&](RegRange registers, bool isSource) {
    add({.registers = registers, .queue = entry.queue, .isSource = isSource, .operation = id});
  });
  if (entry.effect != Effect::None)
    add({.queue = entry.queue, .effect = entry.effect, .operation = id});
}

void InFlight::await(const WaitRules& rules, const Progress& progress) {
  std::erase_if(pending, [&](const Pending& p) { return p.younger >= rules.leftBy(progress, p.queue); });
  // If this wait proves too weak, that is a fault of its own.
  for (Pending& left : pending)
    if (progress.wait.covers(rules.counters.counterOf(left.queue)))
      left.reportedAt = NoInstruction;
}

bool InFlight::join(const InFlight& other) {
  if (pending.empty()) {
    pending = other.pending;
    return !pending.empty();
  }
  bool grew = false;
  for (const Pending& theirs : other.pending) {
    Pending* ours = findSame(pending, theirs);
    if (!ours) {
      pending.push_back(theirs);
      grew = true;
      continue;
    }
    if (theirs.younger < ours->younger) {
      ours->younger = theirs.younger;
      ours->operation = theirs.operation;
      grew = true;
    }
    if (theirs.slots < ours->slots || theirs.distance < ours->distance) {
      ours->slots = std::min(ours->slots, theirs.slots);
      ours->distance = std::min(ours->distance, theirs.distance);
      grew = true;
    }
    if (theirs.reportedAt == NoInstruction && ours->reportedAt != NoInstruction) {
      ours->reportedAt = NoInstruction;
      grew = true;
    }
    if (theirs.reportedAt == ours->reportedAt && theirs.youngerWhenReported < ours->youngerWhenReported) {
      ours->youngerWhenReported = theirs.youngerWhenReported;
      grew |= ours->reportedAt != NoInstruction;
    }
  }
  return grew;
}

} // namespace wavelens::timing

#include "timing/in_flight.h"

#include "text/strings.h"

namespace wavelens::timing {
namespace {

Pending* findSame(std::vector<Pending>& all, const Pending& wanted) {
  const auto found = std::ranges::find_if(
      all, [&](const Pending& p) { return p.registers == wanted.registers && p.queue == wanted.queue; });
  return found == all.end() ? nullptr : &*found;
}

} // namespace

Half loadedHalfOf(const Gpu& gpu, const Instruction& load) {
  const Half half = load.info().memory.dataHalf;
  return half != Half::Whole && gpu.has("sramecc-support") && !contains(gpu.target.features, "-sramecc")
             ? Half::Whole
             : half;
}

void InFlight::issue(const FunctionBody& body, const Counters& counters, InstructionId id, QueueEntry entry) {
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
  forEachHeld(body, id, entry, [&](RegRange registers, bool isSource) {
    const Pending fresh{.registers = registers, .queue = entry.queue, .isSource = isSource, .operation = id};
    if (Pending* same = findSame(pending, fresh))
      *same = fresh;
    else
      pending.push_back(fresh);
  });
}

void InFlight::await(const Counters& counters, const Wait& wait) {
  std::erase_if(pending, [&](const Pending& p) { return p.younger >= counters.leftBy(wait, p.queue); });
  // If this wait proves too weak, that is a fault of its own.
  for (Pending& left : pending)
    if (wait.covers(counters.counterOf(left.queue)))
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

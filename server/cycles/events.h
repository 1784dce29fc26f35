// What happens as a wave runs, for whoever listens.
#pragma once

#include "cycles/costs.h"
#include "cycles/cycles.h"

namespace wavelens::cycles {

/// A stretch of the wave's own time. Those of one run follow each other without gaps.
struct Span {
  InstructionId instruction = NoInstruction;
  Unit unit = Unit::Salu;
  Cycles start = 0;
  Cycles end = 0;
  /// Up to here the matrix unit works meanwhile.
  Cycles hiddenUntil = 0;

  Cycles exposed() const { return end - hiddenUntil; }
};

/// An access, from its issue to the instruction that waits for it.
struct Flight {
  InstructionId instruction = NoInstruction;
  Unit unit = Unit::Memory;
  Cause cause = Cause::Load;
  Queue queue = Queue::Vector;
  /// The same access is on another counter too, and is shown there.
  bool isEcho = false;
  Cycles start = 0;
  Cycles done = 0;
};

class Listener {
public:
  virtual ~Listener() = default;

  /// Until the next call, the events are of this block. `isInner` if it is in a loop inside the one being
  /// run.
  virtual void onBlock(BlockIndex /*block*/, bool /*isInner*/) {}
  virtual void onIssue(const Span& /*span*/, const Cost& /*cost*/) {}
  /// The wave waits for a unit that is working for it, so no time is lost.
  virtual void onBusy(const Span& /*span*/) {}
  virtual void onStall(const Span& /*span*/, Cause /*cause*/, InstructionId /*waitsFor*/) {}
  /// A unit works beside the wave; see Cost::busy.
  virtual void onWork(InstructionId /*id*/, Unit /*unit*/, Cycles /*start*/, Cycles /*end*/) {}
  virtual void onLanding(const Flight& /*flight*/, InstructionId /*wait*/, Cycles /*at*/) {}
  /// Trips of an inner loop that are not run, and take what that loop's own estimate says.
  virtual void onTrips(LoopIndex /*loop*/, std::uint64_t /*trips*/, Cycles /*start*/, Cycles /*end*/) {}
};

} // namespace wavelens::cycles

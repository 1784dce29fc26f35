// What each instruction of a function asks of the wave and its units, whatever comes before it.
#pragma once

#include "cycles/kinds.h"
#include "isa/issue.h"
#include "timing/counters.h"

namespace wavelens::cycles {

struct Cost {
  Kind kind = Kind::Salu;
  IssueClass issueClass = IssueClass::Other;
  bool isAluDelay = false;
  /// It waits for all that the VALU is working on.
  bool drainsValu = false;
  bool isUnread = false;
  bool hasUnknownBanks = false;
  /// Until the next instruction can issue, and how long the wave then stays idle or at a barrier.
  std::uint16_t issue = 0;
  std::uint32_t idle = 0;
  /// How long it keeps a unit that works beside the wave: the matrix unit or that for transcendentals; or the
  /// LDS or the vector cache, with the same access from each other SIMD.
  std::uint32_t busy = 0;
  /// Until its result can be read: from the issue for an ALU, and from the end of `busy` for an access.
  std::uint32_t latency = 0;
  /// The room that a load takes in the vector cache until it completes.
  std::uint16_t bytes = 0;
  /// Of s_delay_alu.
  std::uint16_t operand = 0;
  timing::QueueEntries entries;
  std::optional<timing::Wait> wait;

  /// The one that its issue counts for.
  Unit unit() const;
};

struct Costs {
  explicit Costs(const Function& function);

  const Cost& operator[](InstructionId id) const { return all[id - function.first]; }

  const Function& function;
  const IssueTimes times;
  const SharedUnits shared;
  const Latencies latencies;
  const timing::Counters counters;
  std::vector<Cost> all;
};

const Costs& costsOf(const Function& function);

} // namespace wavelens::cycles

// The counters of each GPU: which instructions increment them, in what order those complete, and which
// instructions wait for them.
#pragma once

#include "timing/function_body.h"

namespace wavelens::timing {

/// What one instruction adds to one queue.
struct QueueEntry {
  /// Which of its registers are not to be touched until it completes.
  enum class Holds : std::uint8_t { Nothing, Result, StoreData, SourcesAndExec };

  Queue queue = Queue::Vector;
  Holds holds = Holds::Nothing;
};

class QueueEntries {
public:
  QueueEntries() = default;
  QueueEntries(QueueEntry only) : all_{only}, count_(1) {}
  QueueEntries(QueueEntry first, QueueEntry second) : all_{first, second}, count_(2) {}

  const QueueEntry* begin() const { return all_.data(); }
  const QueueEntry* end() const { return all_.data() + count_; }
  const QueueEntry* find(Queue queue) const {
    const QueueEntry* found = std::find_if(begin(), end(), [&](QueueEntry t) { return t.queue == queue; });
    return found == end() ? nullptr : found;
  }

private:
  std::array<QueueEntry, 2> all_{};
  std::uint8_t count_ = 0;
};

/// For each counter, how many operations may stay in flight.
class Wait {
public:
  static constexpr std::uint8_t Any = 0xFF;

  Wait() { counts_.fill(Any); }
  unsigned operator[](Counter counter) const { return counts_[static_cast<std::size_t>(counter)]; }
  bool covers(Counter counter) const { return (*this)[counter] != Any; }
  void tighten(Counter counter, unsigned count) {
    counts_[static_cast<std::size_t>(counter)] = std::min(count, (*this)[counter]);
  }
  void tighten(const Wait& other) {
    for (const Counter counter : AllCounters)
      tighten(counter, other[counter]);
  }

private:
  std::array<std::uint8_t, AllCounters.size()> counts_{};
};

/// It takes the upper half of the flat addresses that lead to LDS.
bool readsLdsAperture(const Program& program, const Instruction& instruction);

class Counters {
public:
  /// For any instruction of this GPU.
  Counters(const Program& program, const Gpu& gpu);
  /// For those of one function, where flat accesses may reach LDS or may not.
  explicit Counters(const FunctionBody& body);

  std::string_view nameOf(Counter counter) const;
  /// The hardware holds an instruction back until its counter has room, so this is a wait of its own.
  unsigned largest(Counter counter) const { return largest_[static_cast<std::size_t>(counter)]; }
  Counter counterOf(Queue queue) const;
  bool flatReachesLds() const { return flatReachesLds_; }

  QueueEntries entriesOf(const Instruction& instruction) const;
  /// What an instruction waits for before it runs.
  std::optional<Wait> waitOf(const Instruction& instruction) const;
  /// How many operations of a queue may be in flight after a wait, or Wait::Any.
  unsigned leftBy(const Wait& wait, Queue queue) const;
  /// Whether the result of `later` lands after that of `earlier`, so that both may load one register.
  bool landsInOrder(const Instruction& earlier, Queue queue, const Instruction& later) const;

private:
  QueueEntries vectorEntries(const Instruction& instruction) const;

  const Program& program_;
  const Gpu& gpu_;
  std::array<std::uint8_t, AllCounters.size()> largest_{};
  bool flatReachesLds_ = false;
};

} // namespace wavelens::timing

// The counters of each GPU: which instructions increment them, in what order those complete, and which
// instructions wait for them.
#pragma once

#include "timing/function_body.h"

namespace wavelens::timing {

/// What an operation does, apart from its registers, that some later instructions must not overtake.
enum class Effect : std::uint8_t {
  None,
  /// Before a flag is raised.
  WriteBack,
  Store,
  /// A load that may read a flag, before the caches are invalidated.
  FlagLoad,
  /// Before the wave gives up its scratch memory.
  ScratchStore,
  /// An access that may be replayed with all that follows it, before an atomic.
  Replay,
};

/// What one instruction adds to one queue.
struct QueueEntry {
  /// Which of its registers are not to be touched until it completes.
  enum class Holds : std::uint8_t {
    Nothing,
    Result,
    StoreData,
    SourcesAndExec,
    VectorSources,
    AllSources,
    Vgprs
  };

  Queue queue = Queue::Vector;
  Holds holds = Holds::Nothing;
  Effect effect = Effect::None;
  /// For the VALU: how far it pushes earlier instructions along, where a plain one counts 1.
  std::uint8_t slots = 0;
};

class QueueEntries {
public:
  QueueEntries() = default;
  QueueEntries(QueueEntry only) : all_{only}, count_(1) {}
  QueueEntries(QueueEntry first, QueueEntry second) : all_{first, second}, count_(2) {}

  void add(QueueEntry entry) { all_[count_++] = entry; }
  QueueEntry& front() { return all_.front(); }
  const QueueEntry* begin() const { return all_.data(); }
  const QueueEntry* end() const { return all_.data() + count_; }
  /// The last, if there are two.
  const QueueEntry* find(Queue queue) const {
    const QueueEntry* found = nullptr;
    for (const QueueEntry& entry : *this)
      found = entry.queue == queue ? &entry : found;
    return found;
  }

private:
  std::array<QueueEntry, 6> all_{};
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

/// Whether a counter matters only in some modes of a wave.
constexpr bool dependsOnMode(Counter counter) { return counter >= Counter::Translation; }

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
  /// The counts of an s_wait_alu for va_vdst and vm_vsrc, if it waits for either.
  std::optional<Wait> dependenciesOf(const Instruction& instruction) const;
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

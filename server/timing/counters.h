// The counters of each GPU: which instructions increment them, in what order those complete, and which
// instructions wait for them.
#pragma once

#include "timing/code.h"

namespace wavelens::timing {

/// Before GFX12, `Load` is vmcnt, `Store` is vscnt and `Ds` is lgkmcnt.
enum class Counter : std::uint8_t { Load, Store, Sample, Bvh, Export, Ds, Km, Async, Tensor };
constexpr std::array AllCounters{Counter::Load, Counter::Store,  Counter::Sample,
                                 Counter::Bvh,  Counter::Export, Counter::Ds,
                                 Counter::Km,   Counter::Async,  Counter::Tensor};

/// Operations that complete in the order of their issue, unless isOrdered() says that they do not. Several
/// queues may share a counter, and nothing orders one against another.
enum class Queue : std::uint8_t {
  Vector,
  Store,
  Sample,
  Bvh,
  Lds,
  Gds,
  Message,
  Scalar,
  /// Up to GFX9, the half of a flat access that has nothing to do is counted as complete at once.
  FlatVector,
  FlatLds,
  ColorExport,
  PositionExport,
  ParameterExport,
  /// These end when the operation has read its registers.
  GdsData,
  StoreData,
  LdsDirect,
  AsyncLoad,
  AsyncStore,
  Tensor,
};

constexpr bool isOrdered(Queue queue) {
  return queue != Queue::Scalar && queue != Queue::FlatVector && queue != Queue::FlatLds;
}

/// What one instruction adds to one queue.
struct Ticket {
  /// Which of its registers are not to be touched until it completes.
  enum class Holds : std::uint8_t { Nothing, Result, StoreData, SourcesAndExec };

  Queue queue = Queue::Vector;
  Holds holds = Holds::Nothing;
};

class Tickets {
public:
  Tickets() = default;
  Tickets(Ticket only) : all_{only}, count_(1) {}
  Tickets(Ticket first, Ticket second) : all_{first, second}, count_(2) {}

  const Ticket* begin() const { return all_.data(); }
  const Ticket* end() const { return all_.data() + count_; }
  const Ticket* find(Queue queue) const {
    const Ticket* found = std::find_if(begin(), end(), [&](Ticket t) { return t.queue == queue; });
    return found == end() ? nullptr : found;
  }

private:
  std::array<Ticket, 2> all_{};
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

class Counters {
public:
  /// For any instruction of this GPU.
  Counters(const Program& program, const Gpu& gpu);
  /// For those of one function, where flat accesses may reach LDS or may not.
  explicit Counters(const Code& code);

  std::string_view nameOf(Counter counter) const;
  /// The hardware holds an instruction back until its counter has room, so this is a wait of its own.
  unsigned largest(Counter counter) const { return largest_[static_cast<std::size_t>(counter)]; }
  Counter counterOf(Queue queue) const;

  Tickets ticketsOf(const Instruction& instruction) const;
  /// What an instruction waits for before it runs.
  std::optional<Wait> waitOf(const Instruction& instruction) const;
  /// How many operations of a queue may be in flight after a wait, or Wait::Any.
  unsigned leftBy(const Wait& wait, Queue queue) const;
  /// Whether the result of `later` lands after that of `earlier`, so that both may load one register.
  bool landsInOrder(const Instruction& earlier, Queue queue, const Instruction& later) const;

private:
  Tickets vectorTickets(const Instruction& instruction) const;
  bool isSplit() const { return gpu_.major >= 12; }

  const Program& program_;
  const Gpu& gpu_;
  std::array<std::uint8_t, AllCounters.size()> largest_{};
  bool flatReachesLds_ = false;
};

/// The half of a VGPR that a 16-bit load writes or a narrow store reads.
Half dataHalfOf(Opcode opcode);

} // namespace wavelens::timing

// One wave's way through its instructions, in the order of their issue: when each can start, and why not
// sooner. It knows nothing of blocks or loops, and keeps no figures.
#pragma once

#include "cycles/events.h"

#include <llvm/ADT/SmallVector.h>

namespace wavelens::cycles {

/// Its state is small whatever it has run, so a copy is cheap.
class Pipeline {
public:
  explicit Pipeline(const Costs& costs) : costs_(&costs) {}

  Cycles now() const { return now_; }
  void run(InstructionId id, const Cost& cost, Listener& listener);
  void takeBranch(InstructionId id, Listener& listener);
  /// A function that is called waits for all that is in flight.
  void waitForAll(InstructionId id, Listener& listener);
  /// Lets time pass as if what has run from `since` on ran over and over.
  void repeat(Cycles since, Cycles cycles);
  /// Two pipelines with the same number take the same time over any instructions.
  std::size_t hash() const;
  /// The accesses that nothing has waited for.
  std::vector<Flight> inFlight() const;

private:
  /// A register that an ALU is still working on.
  struct Result {
    InstructionId writer = NoInstruction;
    RegRange registers;
    bool isOfValu = false;
    Cycles issued = 0;
    Cycles ready = 0;
  };

  /// The LDS or the vector cache.
  struct Server {
    Cycles freeAt = 0;
    /// When it starts on each of the last accesses.
    llvm::SmallVector<Cycles, 5> starts;
  };

  Span spanUntil(InstructionId id, Unit unit, Cycles end);
  void stallUntil(Cycles time, InstructionId id, Unit unit, Cause cause, InstructionId waitsFor,
                  Listener& listener);
  void awaitCounter(InstructionId id, Counter counter, unsigned left, bool isFull, Listener& listener);
  void awaitOperands(InstructionId id, const Cost& cost, Listener& listener);
  void awaitDelays(InstructionId id, const Cost& cost, Listener& listener);
  void awaitAlus(InstructionId id, const Cost& cost, Listener& listener);
  /// When the access is complete.
  Cycles serve(InstructionId id, const Cost& cost, Listener& listener);
  void count(InstructionId id, const Cost& cost, Cycles done);
  void noteResults(InstructionId id, const Cost& cost);
  Cycles readyFor(const Result& result, Kind reader) const;

  const Costs* costs_;
  Cycles now_ = 0;

  /// The last matrix instruction.
  const Cost* matrix_ = nullptr;
  InstructionId matrixId_ = NoInstruction;
  Cycles matrixEnd_ = 0;
  Cycles transcendentalEnd_ = 0;
  llvm::SmallVector<Result, 4> results_;
  /// For s_delay_alu: the last instructions of each kind, the newest first, and what it has asked for.
  std::array<Result, 4> valus_;
  std::array<Result, 3> transcendentals_;
  Cycles saluIssued_ = 0;
  std::array<AluDelay, 2> delays_;

  /// For each counter, in the order in which they complete.
  std::array<std::vector<Flight>, AllCounters.size()> flights_;
  Server lds_;
  Server cache_;
  /// When each load in the vector cache completes, and its bytes.
  std::vector<std::pair<Cycles, unsigned>> cached_;
  unsigned cachedBytes_ = 0;
};

} // namespace wavelens::cycles

// Takes one wave along its paths to the next barrier.
#pragma once

#include "workgroup/machine.h"

#include <functional>
#include <set>

namespace wavelens::workgroup {

struct Stop {
  Wave wave;
  /// NoInstruction if the wave has ended.
  InstructionId barrier = NoInstruction;
};

class Explorer {
public:
  Explorer(const Function& kernel, Machine& machine, Findings& findings, InstructionId probe);

  /// One stop for each way that the wave can go, up to a few.
  std::vector<Stop> advance(Wave wave);
  bool hasBudget() const { return budget_ > 0; }
  void fallShort(InstructionId at, std::string_view reason);
  /// The faults that show only once all waves have run.
  void finish();

  /// Called before and after the probed instruction.
  std::function<void(const Wave&, bool after)> onProbe;
  /// A loop in which some wave spins on memory. That may order the accesses of its stretch in ways that we do
  /// not follow.
  InstructionId poll = NoInstruction;

private:
  /// Where a wave is, in the order in which waves go on. Inner calls come last.
  using Position = llvm::SmallVector<std::uint32_t, 4>;
  /// Those at one place.
  using Waves = llvm::SmallVector<Wave, 2>;

  /// `forks` is how often the wave has been split for its next step.
  void run(Wave&& wave, unsigned forks = 0);
  /// False if the wave stops there.
  bool meetBarrier(Wave& wave, InstructionId id);
  void leave(Wave&& wave);
  void call(Wave&& wave, InstructionId id, bool returns);
  void jump(Wave&& wave, BlockIndex to);
  /// False if the path is not followed further.
  bool goRound(Wave& wave, Trip& trip);
  void widen(Wave& wave, Trip& trip);
  /// Calls `goOn(wave, outcome)` for each outcome that the wave's path allows.
  void split(Wave&& wave, ConditionId condition, llvm::function_ref<void(Wave&&, bool)> goOn);
  void queue(Wave&& wave, bool isBackEdge = false);
  void join(Waves& others, Wave&& wave);
  bool merge(Wave& into, const Wave& other);
  void note(Mismatch mismatch, const Wave& wave);

  const Function& kernel_;
  const Program& program_;
  Machine& machine_;
  Findings& findings_;
  InstructionId probe_;
  /// In steps, for all waves.
  std::int64_t budget_;
  std::map<Position, Waves> open_;
  std::map<std::pair<InstructionId, Position>, Waves> stops_;
  /// By wave and the first instruction of a loop: how often it went round, and whether a path has left it.
  std::map<std::pair<unsigned, InstructionId>, std::pair<unsigned, bool>> loops_;
  std::optional<Mismatch> namedWait_;
  bool signalsNamed_ = false;
};

} // namespace wavelens::workgroup

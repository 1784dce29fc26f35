// What each instruction of one function starts, completes and needs complete. Counters has what holds for an
// instruction anywhere. This adds what depends on the wave's modes and on the code before it.
#pragma once

#include "timing/wave_states.h"

#include <map>

namespace wavelens::timing {

/// What is complete before an instruction runs.
struct Progress {
  Wait wait;
  /// A queue that is emptied, while others on its counter are not.
  std::optional<Queue> drained;
};

class WaitRules {
public:
  static const WaitRules& of(const Function& function);
  explicit WaitRules(const Function& function);

  QueueEntries entriesAt(InstructionId id) const;
  /// The wait that an instruction states, where that has any meaning.
  std::optional<Wait> statedWaitAt(InstructionId id) const;
  /// That wait with all that follows from it, or what the hardware waits for by itself.
  std::optional<Progress> progressAt(InstructionId id) const;
  /// How many operations of a queue may still be in flight, or Wait::Any.
  unsigned leftBy(const Progress& progress, Queue queue) const {
    return queue == progress.drained ? 0 : counters.leftBy(progress.wait, queue);
  }
  /// Whether operations with this effect must be complete before the instruction.
  bool needs(InstructionId id, Effect effect) const;
  /// Whether that is so anywhere in the function.
  bool needs(Effect effect) const { return (needed_ >> static_cast<unsigned>(effect) & 1) != 0; }
  WaveState stateAt(InstructionId id) const {
    const std::size_t index = id - body.function.first;
    return index < states_.size() ? states_[index] : WaveState{WaveState::DefaultModes};
  }
  /// For a flag: the wait for vmcnt or loadcnt alone, just before it, that has no load to wait for. It shows
  /// that the flag is meant to follow the stores. Else NoInstruction.
  InstructionId releasingWaitBefore(InstructionId id) const;

  const FunctionBody body;
  const Counters counters;

private:
  Effect effectOf(InstructionId id) const;
  void addAluEntries(const Instruction& instruction, QueueEntries& entries) const;
  void findImpliedTranslations();

  std::vector<WaveState> states_;
  unsigned needed_ = 0;
  /// For a wait on another counter: the xcnt that follows from it.
  std::map<InstructionId, unsigned> impliedTranslations_;
};

constexpr bool isAlu(Queue queue) { return queue >= Queue::PlainAlu; }

/// An instruction of the VALU, and no load to LDS, which LLVM also counts as one.
inline bool isValu(const OpcodeInfo& info) {
  return info.is(Trait::Valu) && !info.memory.isVector && !info.memory.queue;
}

} // namespace wavelens::timing

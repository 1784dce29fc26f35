// What is known of a wave before each instruction: which of the hardware's own waits it has turned off, and
// what it may have asked of memory.
#pragma once

#include "timing/counters.h"

namespace wavelens::timing {

/// Each bit holds on some path, so a mode is on only if it is on every path.
struct WaveState {
  /// The bits below these are those of the counters that may be above zero.
  enum Bit : std::uint32_t {
    /// SCHED_MODE is 0, so the hardware keeps the VALU and memory instructions in order.
    NormalScheduling = 1 << 16,
    /// REPLAY_MODE is 0, so the hardware waits for xcnt after each run of accesses.
    SingleGroupReplay = 1 << 17,
    /// A vector load to a register is in flight.
    Loading = 1 << 18,
    /// This wave has stored to global memory, or another may have done so for it.
    HasStored = 1 << 19,
    /// One of its stores lies in a cache that has not been written back.
    Dirty = 1 << 20,
  };
  static constexpr std::uint32_t DefaultModes = NormalScheduling | SingleGroupReplay, AnyCounter = 0xFFFF;
  static constexpr std::uint32_t bitOf(Counter counter) { return 1U << static_cast<unsigned>(counter); }

  bool has(std::uint32_t some) const { return (bits & some) != 0; }
  bool isExpert() const { return !has(NormalScheduling); }
  bool replaysGroups() const { return !has(SingleGroupReplay); }
  bool join(WaveState other) {
    const bool grows = (other.bits & ~bits) != 0;
    bits |= other.bits;
    return grows;
  }

  std::uint32_t bits = 0;
};

/// One for each instruction of the function. None if it has the default modes throughout, and neither writes
/// a cache back nor may raise a flag.
std::vector<WaveState> waveStatesOf(const FunctionBody& body, const Counters& counters);

/// The cache policy bits of an access.
unsigned policyOf(const Program& program, const Instruction& instruction);
/// An atomic, or a store that is meant to be seen by other workgroups.
bool mayRaiseFlag(const FunctionBody& body, const Instruction& instruction);
/// It sends MSG_DEALLOC_VGPRS.
bool deallocates(const FunctionBody& body, const Instruction& instruction);

} // namespace wavelens::timing

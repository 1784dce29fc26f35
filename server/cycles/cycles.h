// Estimates where a wave's time goes. docs/speed.md gives the model, its sources and its errors.
//
// One wave is alone on its SIMD, and the other SIMDs of its compute unit run the same code in step, so they
// take their share of the LDS and the vector cache. A trip of a loop takes the costliest way from the loop's
// head back to it, and is repeated until its timing has settled. The pipeline (pipeline.h) only gives events
// (events.h); each result here is made by a listener of its own.
//
// Nothing is worked out until it is asked for, and all of it takes time in line with the text. Every figure
// is in the GPU's clock cycles, and is an estimate: call it one wherever it is shown. words.h has the words.
#pragma once

#include "analysis/analysis.h"
#include "cycles/kinds.h"
#include "target/latencies.h"
#include "timing/counters.h"

namespace wavelens::cycles {

/// An index into loopsOf().
using LoopIndex = std::uint32_t;
constexpr LoopIndex NoLoop = std::numeric_limits<LoopIndex>::max();

/// Whether there are times for the function's GPU. If not, its loops have only their mix.
bool isModelled(const Function& function);
/// The GPU's, with those that the user states.
Latencies latenciesOf(const Function& function);

/// The loop when all the waves that fit on a SIMD run it, and one fills the stalls of another.
struct SharedTime {
  unsigned waves = 1;
  /// The least that the SIMD spends on each trip of each wave.
  double cycles = 0;
  Unit bound = Unit::Valu;
  /// `bound` is busy all the time, so more waves would not help.
  bool isSaturated = false;
  double matrixShare = 0;
};

/// Of one trip once the loop has settled; the mean, where trips take turns in being long and short.
struct TripTime {
  double cycles = 0;
  /// Those in which the wave is held up and its matrix unit is idle too.
  double stallCycles = 0;
  /// What the cycles go to; they add up to `cycles`. One in which the matrix unit works is the matrix unit's.
  PerUnit<double> byUnit;
  /// The largest of those.
  Unit bound = Unit::Valu;
  /// Nothing where the occupancy is not known.
  std::optional<SharedTime> shared;

  /// From 0 to 1.
  double matrixShare() const { return cycles > 0 ? byUnit[Unit::Matrix] / cycles : 0; }
};

struct Loop {
  BlockIndex head = NoBlock;
  /// Its first and last instruction in the order of the code.
  InstructionId first = NoInstruction;
  InstructionId last = NoInstruction;
  /// The label of `first`, or else that instruction.
  Site site;
  LoopIndex outer = NoLoop;
  /// 1 for a loop in no other.
  unsigned depth = 1;
  /// An earlier loop is the same code, in a subroutine that several places call. Lists leave it out.
  bool isCopy = false;
  /// Where constants decide it.
  std::optional<std::uint64_t> trips;
  /// The instructions of one trip, with those of inner loops by their trips.
  PerKind<std::uint64_t> mix;
  Caveats caveats;
  /// Nothing unless isModelled().
  std::optional<TripTime> time;
};

/// In the order of their heads, so an outer loop comes before its inner ones.
const std::vector<Loop>& loopsOf(const Function& function);

/// For each time that the instruction runs.
struct InstructionStall {
  InstructionId instruction = NoInstruction;
  /// As TripTime::stallCycles.
  double cycles = 0;
  /// Of the largest part.
  Cause cause = Cause::Load;
  /// The load, or the writer of the result, that it waits for; NoInstruction for other causes.
  InstructionId waitsFor = NoInstruction;
  /// The innermost.
  LoopIndex loop = NoLoop;
};

/// For each time that the block runs.
struct BlockTime {
  double cycles = 0;
  double stallCycles = 0;
  /// The innermost.
  LoopIndex loop = NoLoop;
  /// It is on the way that counts for its loop's trip, or for the function's code outside loops.
  bool isOnWay = false;
};

struct Profile {
  /// One for each block of graphOf(function); none unless isModelled().
  std::vector<BlockTime> blocks;
  /// In the order of the code, and only of instructions that stall.
  std::vector<InstructionStall> stalls;
  /// The costliest way through the whole function, with each loop by its constant trips or else once.
  double cycles = 0;
  Caveats caveats;

  /// Null if it does not stall.
  const InstructionStall* stallAt(InstructionId id) const;
};

const Profile& profileOf(const Function& function);

/// One bar of a timeline. Times count from the start of the trip.
struct Event {
  enum class Type : std::uint8_t {
    /// The instruction keeps `unit` busy.
    Work,
    /// An access, from its issue to the end of the wait for it. It may start in an earlier trip, before 0,
    /// and
    /// end in a later one.
    Flight,
    /// The instruction stalls, which counts for `unit`.
    Stall,
    /// The trips of an inner loop after its first, or all those of a loop inside that one.
    InnerLoop,
  };

  Type type = Type::Work;
  Unit unit = Unit::Valu;
  /// For `InnerLoop`, its first.
  InstructionId instruction = NoInstruction;
  Cycles start = 0;
  Cycles end = 0;
  /// For `Flight`: when it completed. The time from then to `end` is slack.
  Cycles done = 0;
  /// For `Flight`, the wait, or NoInstruction if none waits for it soon. For `Stall`, as
  /// InstructionStall::waitsFor.
  InstructionId other = NoInstruction;
  /// For `Stall`.
  Cause cause = Cause::Load;
  /// For `InnerLoop`.
  LoopIndex loop = NoLoop;
};

struct Timeline {
  /// Of this trip, which is the nearest to the loop's mean.
  Cycles cycles = 0;
  /// In the order of their starts.
  std::vector<Event> events;
};

/// Empty unless isModelled(). It is not kept, and takes as long as a few trips of the loop.
Timeline timelineOf(const Function& function, LoopIndex loop);

/// Another form of one instruction. With neither field, the instruction is gone.
struct Change {
  InstructionId instruction = NoInstruction;
  /// What a wait waits for instead.
  std::optional<timing::Wait> wait;
  /// How many wait states an s_nop gives instead.
  std::optional<unsigned> waitStates;
};

/// The cycles that these changes together save in each trip of the innermost loop around the first of them,
/// or once if it is in no loop. Nothing unless isModelled() and that instruction is on the way that counts.
/// Each call runs that loop again, or all the code outside loops, so bound the calls for one function.
std::optional<double> cyclesSavedBy(const Function& function, std::span<const Change> changes);

} // namespace wavelens::cycles

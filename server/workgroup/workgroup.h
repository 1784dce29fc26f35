// Runs the waves of one workgroup on their real ids, to see which bytes each touches and what orders them.
//
// LDS addresses nearly always come from work-item ids and constants, so plain evaluation gives them in every
// lane. What comes from an argument or from memory is a symbol, the same in all waves. Where a branch or EXEC
// depends on one, the run goes both ways and keeps what each way assumes. It need not follow every path: each
// path that it follows is one that the kernel can take, so a finding comes with its witness, and a loop can
// be left after a few trips.
#pragma once

#include "analysis/analysis.h"
#include "timing/counters.h"
#include "workgroup/patterns.h"

#include <map>

namespace wavelens::workgroup {

struct Launch {
  std::array<unsigned, 3> size{1, 1, 1};
  /// Nothing states the size, so what is found is not certain.
  bool isGuess = false;
  /// It is a guess, and the code reads more ids than X, so even the first wave's addresses are not certain.
  bool isShapeGuess = false;
  /// What is added to the declared LDS; nothing if that is not known.
  std::optional<std::uint64_t> dynamicLds;

  unsigned workItems() const { return size[0] * size[1] * size[2]; }
};

struct Bytes {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  auto operator<=>(const Bytes&) const = default;
};

struct Race {
  struct Side {
    InstructionId instruction = NoInstruction;
    unsigned wave = 0;
    bool writes = false;
  };

  Side earlier;
  Side later;
  /// In LDS, or else from the pointer that both go through.
  Bytes bytes;
  bool isLds = true;
  /// The bytes are counted from an address that is not known.
  bool isRelative = false;
  /// An argument says how many lanes of each wave take part, and it was taken to let them all.
  bool needsAllLanes = false;
  /// If the earlier access is only still in flight: the instruction before which a wait is missing, and the
  /// weakest that serves.
  InstructionId waitBefore = NoInstruction;
  timing::Wait wait;
};

struct Mismatch {
  enum class Kind : std::uint8_t {
    OutOfStep,
    SignalTwice,
    WaitWithoutSignal,
    NeverSignalled,
    WaitWithoutJoin,
    TooManyMembers
  };

  Kind kind = Kind::OutOfStep;
  InstructionId barrier = NoInstruction;
  unsigned wave = 0;
  /// For `OutOfStep`, the barrier that `otherWave` is at meanwhile; for `SignalTwice`, the first signal.
  InstructionId other = NoInstruction;
  unsigned otherWave = 0;
};

/// One instruction that reaches LDS.
struct LdsAccess {
  struct FirstBytes {
    /// From the lowest byte to the highest, and how many of those the wave touches.
    Bytes extent;
    std::uint32_t count = 0;
    unsigned wave = 0;
  };

  bool isReached = false;
  /// Its address was known in every lane, each time that it ran.
  bool isDecided = false;
  /// If not: an argument or memory goes into the address.
  bool dependsOnInput = false;
  /// For each wave in turn, the first time that it ran.
  llvm::SmallVector<FirstBytes, 4> firstBytes;
  /// The end of the bytes that it surely touches, and the wave that reaches it.
  std::int64_t furthest = 0;
  unsigned furthestWave = 0;
  Patterns patterns;
};

/// Why the run did not cover everything.
struct Shortfall {
  InstructionId instruction = NoInstruction;
  std::string_view reason;
};

struct Findings {
  Launch launch;
  unsigned waves = 0;
  std::vector<Race> races;
  std::vector<Mismatch> mismatches;
  /// Of the kernel and of the functions that it calls.
  std::map<InstructionId, LdsAccess> ldsAccesses;
  /// Only from globalPatternsOf().
  std::map<InstructionId, Patterns> globalAccesses;
  /// The LDS that the code provably needs, in bytes.
  std::uint64_t neededLds = 0;
  std::optional<Shortfall> shortfall;
};

/// Null for a function that is no kernel or compute shader, or that has nothing for the run to find.
const Findings* findingsOf(const Function& function);

// The rest each take a run of their own.

/// Follows every global address, and is kept. Null for a function that is no kernel or compute shader.
const Findings* globalPatternsOf(const Function& function);

/// What a register holds in each work-item, by flat id, the first time that an instruction runs.
struct LaneValues {
  Launch launch;
  std::vector<std::optional<std::uint32_t>> values;
  /// They are added to a value that is the same in all lanes, and not known.
  bool isRelative = false;
};
LaneValues laneValuesAt(const Function& function, InstructionId id, Reg reg, bool after);

/// Two accesses that would race without this barrier, if the run meets such a pair.
std::optional<Race> orderedBy(const Function& function, InstructionId barrier);

/// What all waves together do with LDS from one barrier to the next.
struct Stretch {
  /// NoInstruction for the start of the kernel.
  InstructionId after = NoInstruction;
  /// In order, and apart from each other.
  std::vector<Bytes> written;
  std::vector<Bytes> read;
};
std::vector<Stretch> ldsMapOf(const Function& function);

} // namespace wavelens::workgroup

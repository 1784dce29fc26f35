// One wave at one point of one path.
#pragma once

#include "analysis/value_state.h"
#include "workgroup/footprint.h"
#include "workgroup/slice.h"

namespace wavelens::workgroup {

/// One wave's run of one memory instruction.
struct MemoryAccess {
  InstructionId instruction = NoInstruction;
  unsigned wave = 0;
  /// Its place on the wave's path.
  std::uint64_t sequence = 0;
  bool isLds = true;
  bool writes = false;
  bool isAtomic = false;
  /// It moves data between LDS and global memory, apart from the wave's other accesses to LDS.
  bool isTransfer = false;
  /// What the spans are counted from; 0 for the start of LDS.
  std::uint64_t base = 0;
  /// Null if it touches nothing that is known.
  FootprintRef footprint;
  /// If data is followed: the words that each of the two accesses stores.
  std::array<std::vector<Term>, 2> data;
  Facts facts;
};

using AccessRef = std::shared_ptr<const MemoryAccess>;

struct InFlight {
  AccessRef access;
  Queue queue = Queue::Lds;
  /// Later operations of its queue.
  unsigned younger = 0;
  /// The barrier that it was in flight at, if any, and the count that would have completed it there.
  InstructionId passed = NoInstruction;
  Counter counter = Counter::Ds;
};

struct Frame {
  const Slice* slice = nullptr;
  BlockIndex block = 0;
  /// The next of the block's steps.
  std::uint32_t step = 0;
};

/// A loop that the wave is in.
struct Trip {
  std::size_t depth = 0;
  BlockIndex head = 0;
  unsigned count = 0;
  bool isWidened = false;
  struct Start {
    Facts facts;
    std::vector<Term> registers;
  };
  /// Of this trip, and of the first.
  std::shared_ptr<const Start> before;
  std::shared_ptr<const Start> onEntry;
};

struct Wave {
  unsigned number = 0;
  LaneMask launched = 0;
  LaneMask exec = 0;
  /// Empty once it has ended.
  llvm::SmallVector<Frame, 1> stack;
  /// By the slots that Machine hands out.
  std::vector<Term> registers;
  /// The words of its scratch, by call depth and place.
  std::map<std::pair<std::size_t, Container>, Term> frame;
  Facts facts;
  std::vector<Trip> trips;
  std::uint64_t sequence = 0;
  bool isIndexing = false;
  /// Where the count of fresh symbols stood when its next step met an obstacle. The next try must make the
  /// same ones.
  std::optional<std::uint64_t> firstTry;

  std::vector<InFlight> inFlight;
  /// Its signal of the workgroup's barrier, until it waits; and what that signal does not order.
  InstructionId signal = NoInstruction;
  std::vector<InFlight> unordered;
  bool hasJoined = false;
  /// It has waited at a named barrier, which may order what it does from there.
  bool mayBeOrdered = false;
  /// It has gone round a loop whose count is not known; and has skipped trips of one whose count is.
  bool hasLooped = false;
  unsigned widenings = 0;
};

} // namespace wavelens::workgroup

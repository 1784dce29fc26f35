// What EXEC holds, as far as its saves, its restores and the branches on it show.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

struct ExecFault {
  enum class Kind : std::uint8_t {
    /// `at` is the first vector work after `cause` has left no lane active.
    Empty,
    /// `at` is a spill or a reload where the branch `cause` lands, ahead of the restore of EXEC.
    SpillBeforeRestore,
    /// `at` restores EXEC from `source`, which holds a number, an address or the result of a compare.
    NoMask,
    /// `at` narrows EXEC by `source`, the wider mask that it was saved to, which changes nothing.
    NarrowsBySave,
    /// `at` restores EXEC from `source`, where the saved mask has been overwritten unread.
    SaveOverwritten,
    /// `at` leaves the function, and nothing has undone what `cause` did to EXEC.
    NotRestored,
  };

  Kind kind = Kind::Empty;
  InstructionId at = NoInstruction;
  InstructionId cause = NoInstruction;
  RegRange source;
};

/// In the order of the code.
std::vector<ExecFault> findExecFaults(const Function& function);

} // namespace wavelens

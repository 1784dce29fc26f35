// Other layouts of the same rows in LDS: those that would end a conflict, and what the padding that is there
// is worth. Each claim comes from moving the real addresses and counting again.
#pragma once

#include "workgroup/workgroup.h"

namespace wavelens::workgroup {

struct Remedy {
  /// In bytes, as the lanes' addresses show it.
  unsigned row = 0;
  /// Either this many bytes follow each row,
  unsigned padding = 0;
  /// or a row is cut into pieces of this many bytes, and a piece's number is XORed with the row's number,
  /// divided by `rowsPerPhase`, modulo `phases`.
  unsigned piece = 0;
  unsigned rowsPerPhase = 1;
  unsigned phases = 1;
  /// Another access to the same bytes that would conflict more than it does, and its ways then.
  InstructionId worsened = NoInstruction;
  unsigned worsenedWays = 0;
  /// A wider access to the same bytes that would no longer be aligned and in one piece.
  InstructionId split = NoInstruction;
};

/// The least padding and the simplest swizzle that leave the access without a conflict, where there are such.
/// Those that make no other access worse come before all others.
std::vector<Remedy> remediesFor(const Function& kernel, InstructionId id);

/// Short runs of bytes that no access touches.
struct Padding {
  std::uint64_t bytes = 0;
  /// All that is touched, with this padding.
  std::uint64_t used = 0;
  /// The access that would lose most without it, and its ways then.
  InstructionId access = NoInstruction;
  unsigned ways = 0;
};

/// Nothing unless every address is known, and the padding keeps off some conflict.
std::optional<Padding> usefulPaddingOf(const Function& kernel);

} // namespace wavelens::workgroup

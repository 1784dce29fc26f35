// A function with most of its code left out, as a program that the checks can run on.
#pragma once

#include "analysis/analysis.h"

namespace wavelens::edits {

/// The instructions that are kept: those before `gap`, and those from `resume` up to `end`.
struct Abridgement {
  InstructionId first = 0;
  InstructionId gap = 0;
  InstructionId resume = 0;
  InstructionId end = 0;

  InstructionId size() const { return (gap - first) + (end - resume); }
  /// Where `resume` is in the new program.
  InstructionId seam() const { return gap - first; }
};

/// The new program has that one function, with its places and declarations. A copy of `exit` follows its
/// code, and every branch to code that is left out goes there, except one to the start of the gap.
std::shared_ptr<const Program> abridged(const Program& whole, const std::string& function, Abridgement kept,
                                        InstructionId exit);

} // namespace wavelens::edits

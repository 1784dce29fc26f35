// Work in proportion to an edit. We assemble just the changed lines, in the assembler's state there, and
// splice the result into the last program.
#pragma once

#include "backend/backend.h"

namespace wavelens::edits {

struct Patched {
  Program program;
  /// The code of the new lines.
  InstructionId first = 0;
  InstructionId end = 0;
};

/// Nothing if the edit may change what other lines assemble to. The job's file is the new text. Labels after
/// the edit move with the code, but padding and values computed from addresses stay as
/// they were until the next full pass.
std::optional<Patched> patched(const Program& previous, const Job& job);

} // namespace wavelens::edits

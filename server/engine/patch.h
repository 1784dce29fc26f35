// Work in proportion to an edit. Where only plain instructions changed, we assemble just their lines, under
// the symbol values in force there, and splice the result into the last program.
#pragma once

#include "backend/backend.h"

namespace wavelens {

/// Nothing if the edit may change the assembler's state. The job's file is the new text. Labels after the
/// edit move with the code, but padding and values computed from addresses stay as they were until the next
/// full pass.
std::optional<Program> patched(const Program& previous, const Job& job);

} // namespace wavelens

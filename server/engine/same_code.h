// The proof behind a safe fix. It compares what the assembler made of a text before the fix and after it.
#pragma once

#include "program/program.h"

namespace wavelens {

/// The instructions and the data are the same but for waits and padding, and every jump lands where it did.
bool hasSameCode(const Program& before, const Program& after);

/// The descriptors and the metadata are the same, but for sizes and counts that have grown.
bool onlyRaisesSizes(const Program& before, const Program& after);

} // namespace wavelens

// Holds a splice against the full pass.
#pragma once

#include "program/program.h"

namespace wavelens::edits {

/// Whether two readings of one text have the same code, labels, values and declarations, in the same places.
/// How their tables are laid out does not count.
bool confirms(const Program& full, const Program& spliced);

} // namespace wavelens::edits

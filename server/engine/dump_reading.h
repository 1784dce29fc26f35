// Reading a file that is some tool's output with code among other text: a driver's dump, or a log of LLVM's
// passes.
#pragma once

#include "engine/reading.h"

namespace wavelens {

/// Nothing for any other file.
std::optional<Reading> readAsDump(Job job, const Configuration& configuration);

} // namespace wavelens

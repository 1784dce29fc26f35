// Finds a program's functions, and what kind each is.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// With their names, code, kinds, GPUs, wave sizes and declarations.
std::vector<Function> findFunctions(const Analysis& analysis);

} // namespace wavelens

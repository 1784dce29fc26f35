// Finds a program's functions, and what kind each is.
#pragma once

#include "analysis/analysis.h"
#include "analysis/code_map.h"

namespace wavelens {

/// With their names, code, kinds, wave sizes and declarations.
std::vector<Function> findFunctions(const Analysis& analysis, CodeMap& code);

} // namespace wavelens

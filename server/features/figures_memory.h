// The part of a hover that says what an access costs.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// Its banks or its cache lines, as Markdown; or an empty string.
std::string memoryCostFigures(const Function& kernel, InstructionId id);

} // namespace wavelens

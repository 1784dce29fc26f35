// The parts of hovers that come from the estimate of cycles. Each gives Markdown, or an empty string.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// For a label that starts a loop.
std::string loopFiguresOfLabel(const Analysis& analysis, std::string_view label);
/// For an instruction: its stall, and the loop that it closes.
std::string cycleFigures(const Function& function, InstructionId id);
/// For a function: its costliest loops.
std::string loopTable(const Function& function);

} // namespace wavelens

// The parts of a hover that come from running the workgroup. Each gives Markdown, or an empty string.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// What a VGPR holds across the work-items, before or after an instruction.
std::string laneFigures(const Function& function, InstructionId id, RegRange registers, bool after);
/// The bytes of LDS that an instruction touches in each wave, or what a barrier orders.
std::string workgroupFigures(const Function& function, InstructionId id);

} // namespace wavelens

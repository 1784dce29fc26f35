// A function that leaves with a wrong stack pointer harms only a caller that goes on to use it.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// Whether anything may use s32 as this instruction leaves it. False only where the file has entry points,
/// all their calls are known, and on each way back to them s32 is set again or never read.
bool mayUseStackPointerAfter(const Function& function, InstructionId id);

} // namespace wavelens

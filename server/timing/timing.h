// What a program must wait for by itself: memory operations, through counters, and results that the hardware
// does not hold an instruction back for, through wait states.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// `missing-wait`: a register is used while a memory operation on it may be in flight.
void checkWaits(const Analysis& analysis, const Function& function, const Cancellation& cancellation,
                std::vector<Diagnostic>& diagnostics);
/// `hazard`: too few wait states between two instructions.
void checkHazards(const Analysis& analysis, const Function& function, const Cancellation& cancellation,
                  std::vector<Diagnostic>& diagnostics);

/// Markdown for a hover on a wait: what it completes and what stays in flight. Empty for other instructions.
std::string waitFigures(const Analysis& analysis, InstructionId id);
/// The names of the counters that an instruction increments, such as "vmcnt".
std::vector<std::string> countersOf(const Program& program, const Instruction& instruction, const Gpu& gpu);

} // namespace wavelens

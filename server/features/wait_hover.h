// What hovers say about counters: which an instruction increments, and what a wait does to those in flight.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// Markdown for a hover on a wait: what it completes and what stays in flight. Empty for other instructions.
std::string waitFigures(const Analysis& analysis, InstructionId id);
/// The same for the waits among the instructions of one line: a line of a macro or a repetition, which is
/// assembled many times, or a macro call.
std::string figuresOfWaits(const Analysis& analysis, std::span<const InstructionId> ids);
/// The names of the counters that an instruction increments, such as "vmcnt".
std::vector<std::string> countersOf(const Program& program, const Instruction& instruction, const Gpu& gpu);

} // namespace wavelens

// The parts of a hover that speak of the source which the code was compiled from. Each is Markdown, and empty
// if it has nothing to say.
#pragma once

#include "features/hover_parts.h"

namespace wavelens::hover {

/// The rest of a hover, with the full name of a C++ symbol and the source line of an instruction.
std::string withSource(const Spot& spot, const std::string& markdown);

/// How much a function spills, and which lines make the values at its register peak.
std::string spillFigures(const Function& function);
/// For an instruction that spills or reloads.
std::string spillMove(const Function& function, InstructionId id);

} // namespace wavelens::hover

// An included file makes sense only inside the file that includes it.
#pragma once

#include "program/program.h"

namespace wavelens {

/// Makes the included file at `path` the program's checked file. False if the program does not include it.
bool viewFromFragment(Program& program, const std::string& path);

/// For a program that is viewed so: keeps the diagnostics that pass through the fragment, on its lines.
void moveIntoFragment(const Program& program, std::vector<Diagnostic>& diagnostics);

/// For an `.inc` with no includer: one diagnostic in place of all that come from what the includer would
/// define.
void explainLoneFragment(Program& program);

} // namespace wavelens

// Comments that turn diagnostics off: `wavelens-ignore`, `wavelens-ignore-next-line` and
// `wavelens-ignore-file`, each with an optional colon and list of codes.
#pragma once

#include "program/program.h"

namespace wavelens {

void removeSilenced(const Program& program, std::vector<Diagnostic>& diagnostics);

} // namespace wavelens

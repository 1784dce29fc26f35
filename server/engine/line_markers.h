// Honours the `# 12 "a.S"` of preprocessed text, and `#line`. The files that they name are never opened.
#pragma once

#include "program/program.h"

namespace wavelens {

/// Adds the place that line markers give to each finding and to its related locations.
void addMarkedLocations(const Program& program, std::vector<Diagnostic>& diagnostics);

} // namespace wavelens

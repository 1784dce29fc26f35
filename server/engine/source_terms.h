// Puts findings in the terms of the source that the code was compiled from.
#pragma once

#include "analysis/analysis.h"
#include "text/file_system.h"

namespace wavelens {

/// Checks write a function's symbol in their messages, and this makes it the function's short name.
void demangleMessages(const Analysis& analysis, std::vector<Diagnostic>& diagnostics);

/// Adds the source of each finding and of its related locations, with the calls that they were inlined for.
void addSourceLocations(const Analysis& analysis, const FileSystem& files,
                        std::vector<Diagnostic>& diagnostics);

} // namespace wavelens

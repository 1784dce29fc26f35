// Which diagnostics are left out because they repeat others, or are too many.
#pragma once

#include "diagnostics/diagnostic.h"
#include "text/source_file.h"

namespace wavelens {

/// One cause draws one diagnostic: a repeated line gets each code once, and what is
/// wrong with a stated target is not said again in LLVM's words.
void removeRepeats(const SourceFile& file, std::vector<Diagnostic>& diagnostics,
                   const std::vector<Diagnostic>& ofTarget);

/// Hints do not count, since they must neither fail a build nor crowd out a fault.
void applyLimit(std::vector<Diagnostic>& diagnostics, std::uint64_t most);

/// Keeps the first of each code. The last one kept says how many follow.
void limitHints(std::vector<Diagnostic>& diagnostics, std::uint64_t most);

} // namespace wavelens

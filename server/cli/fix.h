// `check --fix`: applies quick fixes until none is left, and writes the files that changed.
#pragma once

#include "cli/inputs.h"

namespace wavelens::cli {

/// Brings `analysed` up to date and gives the number of fixes. Throws Unreadable if a file cannot be written.
std::size_t fixFiles(Analysed& analysed, Fixing fixing, Engine& engine);

/// Whether the disk has another text for one of the files that were read.
bool isStale(const Analysed& analysed);

} // namespace wavelens::cli

// `check`, `report` and `list`.
#pragma once

#include "cli/command_line.h"

namespace wavelens::cli {

/// Ends the process without freeing the last file's model, which would take longer than printing it.
[[noreturn]] void runAndExit(const Invocation& invocation);

} // namespace wavelens::cli

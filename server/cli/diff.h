// `diff`: two builds, function by function.
#pragma once

#include "cli/command_line.h"

namespace wavelens::cli {

ExitStatus runDiff(const Invocation& invocation);

} // namespace wavelens::cli

// What `report --loops` prints.
#pragma once

#include "cli/output.h"
#include "cli/terminal.h"

namespace wavelens::cli {

/// Each function's loops, with their estimates and their longest stalls.
std::string loopReport(const Checked& checked, const Painter& paint);

} // namespace wavelens::cli

// Rows of figures, lined up for a terminal.
#pragma once

#include "cli/terminal.h"

#include <vector>

namespace wavelens::cli {

using Row = std::vector<std::string>;

/// The first row is the heading. The first two columns are set left, and the figures right. A very long name
/// pushes only its own row out of line.
std::string table(const std::vector<Row>& rows, Painter paint);

} // namespace wavelens::cli

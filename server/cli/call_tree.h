// `report --tree`: who calls whom, with frames and stack sizes.
#pragma once

#include "analysis/analysis.h"

namespace wavelens::cli {

/// Each function's calls are listed once, so the text grows in line with the graph.
/// If there are patterns, the functions that they pick are the roots.
std::string callTree(const Analysis& analysis, std::span<const std::string> patterns);

} // namespace wavelens::cli

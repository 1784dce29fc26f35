// `report --tree`: who calls whom, with frames and stack sizes.
#pragma once

#include "analysis/analysis.h"

namespace wavelens::cli {

/// One call for each callee and kind of call, in the order of the code.
std::vector<const Call*> distinctCalls(const Function& function);

/// Each function's calls are listed once, so the text grows in line with the graph.
std::string callTree(const Analysis& analysis);

} // namespace wavelens::cli

// A function's calls, and the order in which figures are summed over them.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// Sets Function::calls of each function.
void findCalls(Analysis& analysis);

/// The strongly connected components, callees before their callers. Within one, a function comes after those
/// that a depth-first search reached through it.
std::vector<std::vector<FunctionId>> componentsOf(const std::vector<Function>& functions,
                                                  bool followChainCalls);

} // namespace wavelens

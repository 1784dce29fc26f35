// Runs the transfer functions to a fixed point, finding the flow graph on the way.
#pragma once

#include "analysis/values.h"

namespace wavelens {

/// Sets `facts.states`, and gives the graph that they belong to.
FlowGraph solveValues(const Analysis& analysis, const CodeMap& code, const Function& function,
                      const State& onEntry, ValueFacts& facts, const Cancellation& cancellation);

} // namespace wavelens

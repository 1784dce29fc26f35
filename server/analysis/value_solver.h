// Runs the transfer functions to a fixed point, finding the flow graph on the way.
#pragma once

#include "analysis/values.h"

namespace wavelens {

/// Sets `facts.graph` and `facts.states`.
void solveValues(const Function& function, const State& onEntry, ValueFacts& facts);

} // namespace wavelens

// Which functions must be compiled together for each to come out as it does when llc compiles the module.
#pragma once

#include "backend/codegen/input.h"

namespace wavelens::codegen {

/// Sets the outline's `isIndivisible`, and each function's `weight`, `needs`, `needsAllCallable` and
/// `caller`.
void addDependencies(const Input& input, Outline& outline);

/// Turns the functions that a task does not compile into declarations, and drops the data it does not need.
void narrowModule(const Input& input, const Task& task);

} // namespace wavelens::codegen

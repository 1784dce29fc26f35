// What our LLVM cannot read in the output of a later one is said once, and as that.
#pragma once

#include "program/program.h"

namespace wavelens {

/// If the checked file is from a later LLVM, folds LLVM's errors into the first, which says so.
void explainNewerErrors(Program& program);
/// Whether this is the diagnostic that it made.
bool blamesNewerLlvm(const Diagnostic& diagnostic);

} // namespace wavelens

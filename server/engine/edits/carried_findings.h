// While checks run again, their last findings stay where the text is unchanged, so that they do not flicker.
#pragma once

#include "engine/snapshot.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavelens::edits {

/// Adds those of `previous` that are still awaited, in their new places and without their fixes.
void carryOver(const Snapshot& previous, Snapshot& now,
               llvm::function_ref<bool(const Diagnostic&)> isAwaited);

/// Whether the program has an error that was not shown before.
bool hasNewErrors(const Snapshot& previous, const Program& now);

} // namespace wavelens::edits

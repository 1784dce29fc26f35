// Checks the code around an edit of a long kernel, in a time that does not grow with the kernel.
//
// A missing wait, a hazard and a race are each shown by one path, so it is enough to follow some paths, if
// they are real. We keep the code near the edit, and as much of the kernel's start as sets up its branches,
// its EXEC and its addresses in LDS. What lies between is left out only if it changes none of those, and
// every path through it comes out at its end.
#pragma once

#include "engine/edits/patch.h"
#include "engine/snapshot.h"

namespace wavelens::edits {

/// Some of the warnings that a check of the whole kernel will give, without their fixes. None where too
/// little can be left out.
std::vector<Diagnostic> findingsNear(const Patched& patch, const Snapshot& previous);

} // namespace wavelens::edits

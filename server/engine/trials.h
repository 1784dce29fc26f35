// A fix that rewrites code is offered only after we have applied it and seen the result.
#pragma once

#include "engine/engine.h"

namespace wavelens {

/// Drops each fix that needs a trial and leaves its diagnostic in place or draws a new one. `analyse` gives
/// the snapshot of a changed request.
void tryFixes(const Request& request, Snapshot& snapshot,
              const std::function<SnapshotRef(const Request&)>& analyse);

void dropUntriedFixes(Snapshot& snapshot);

} // namespace wavelens

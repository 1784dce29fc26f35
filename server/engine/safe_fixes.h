// Which fixes may be applied unseen, by `--fix`, fix-all and fix-on-save. A fix is safe if the machine code
// stays as it was but for waits and padding, and declared sizes only grow. Its check only proposes it; the
// proof is a trial, in which the fixed text is assembled and compared with the old.
#pragma once

#include "engine/trials.h"
#include "program/fix_set.h"

namespace wavelens {

/// The request gives the limits, the other files and the cancellation; the rest is the snapshot's.
FixSet proveFixes(Request request, const Snapshot& snapshot, const Analyser& analyse);

} // namespace wavelens

// A fix that rewrites code is offered only after we have applied it and seen the result.
#pragma once

#include "engine/engine.h"

namespace wavelens {

/// Gives the snapshot of a changed request, without trying its fixes.
using Analyser = std::function<SnapshotRef(const Request&)>;

/// Drops each fix that needs a trial and leaves its diagnostic in place or draws a new one.
void tryFixes(const Request& request, Snapshot& snapshot, const Analyser& analyse);

/// Also drops those that would damage a macro of the C preprocessor.
void dropUntriedFixes(Snapshot& snapshot);

/// The request for the snapshot's texts with these edits made.
Request withEdits(const Request& request, const Snapshot& snapshot,
                  const std::map<FileId, std::vector<Edit>>& edits);
/// Some of its checks did not finish, so it shows nothing about a fix.
bool ranOutOfTime(const Snapshot& snapshot);
/// The number of warnings and errors of each code.
std::map<std::string, int> findingsByCode(const Snapshot& snapshot);

} // namespace wavelens

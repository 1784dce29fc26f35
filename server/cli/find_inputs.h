// From the paths on a command line to the inputs, one for each result.
#pragma once

#include "cli/command_line.h"
#include "cli/input.h"

namespace wavelens {
class WorkerHost;
}

namespace wavelens::cli {

/// Each folder is replaced by the files below it, each fat binary by the members that `--mcpu` picks, and
/// with
/// `--all-run-lines` each test by its targets. Nothing comes twice.
std::vector<Input> findInputs(const Invocation& invocation, WorkerHost& workers);

} // namespace wavelens::cli

// The worker that compiles IR and MIR. It reads the file once, and forks a copy of itself for each task.
#pragma once

#include "backend/worker/channel.h"

namespace wavelens::codegen {

/// See messages.h. Each Task comes with the seconds that it may take.
void compilerMain(Channel& channel);

} // namespace wavelens::codegen

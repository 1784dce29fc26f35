// A file that a worker has read, and the runs of the code generator over it.
#pragma once

#include "backend/codegen/input.h"
#include "backend/codegen/machine.h"
#include "backend/codegen/pipeline.h"
#include "backend/worker/channel.h"

namespace wavelens::codegen {

struct LoadedFile {
  std::string_view text;
  const Machine& machine;
  Input input;
  /// For each definition.
  std::vector<Entrance> entrances;
};

/// Sends a Generated and exits. It uses up the module, so it runs in a copy of the process.
[[noreturn]] void generate(const LoadedFile& file, const Task& task, Channel& channel);

} // namespace wavelens::codegen

// Gets a file into the program model, guessing whatever no source states about its target.
#pragma once

#include "backend/backend.h"
#include "target/configuration.h"

namespace wavelens {

struct Reading {
  Target target;
  /// Nothing for a file that is not AMDGPU code.
  std::optional<Program> program;
  /// Without a program: why a file that is for AMDGPU cannot be read.
  std::optional<Diagnostic> refusal;
};

/// The job's target is ignored. `previous` is the program of an earlier text, and the target that it was read
/// for.
Reading read(Job job, const Configuration& configuration, const Program* previous,
             const Target& previousTarget);

} // namespace wavelens

// The server's side of assembling, with the two variants that the engine needs.
#pragma once

#include "backend/backend.h"

namespace wavelens {

struct Attempt {
  /// Nothing if the attempt was given up.
  std::optional<Program> program;
  /// Errors, words that do not decode, and listed encodings that are not this GPU's.
  std::uint64_t misfits = 0;
  std::string statedTarget;
  /// A limit or a crash ended a worker.
  bool wasStopped = false;
};

/// Gives up as soon as there are more than `mostMisfits`.
Attempt tryAssembling(const Job& job, std::optional<std::uint64_t> mostMisfits);

/// For a few lines of a larger file, where labels are defined elsewhere.
Program assembleExcerpt(const Job& job);

} // namespace wavelens

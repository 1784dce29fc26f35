// The server's side of assembling, with the two variants that the engine needs.
#pragma once

#include "backend/backend.h"

#include <chrono>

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

/// The same for a text that the assembler takes as it is: no dump, and none for the C preprocessor.
Attempt tryAssemblingAsItIs(const Job& job, std::optional<std::uint64_t> mostMisfits);

/// The processor time that one worker may spend on the text.
std::chrono::seconds assemblyTime(const Job& job);

/// For a few lines of a larger file, where labels are defined elsewhere.
Program assembleExcerpt(const Job& job);

} // namespace wavelens

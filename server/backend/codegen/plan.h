// Cuts a module into parts that compile side by side, and that an edit elsewhere leaves as they are. The cuts
// depend on the text alone, so the result after any edits is that of a fresh run.
#pragma once

#include "backend/codegen/messages.h"

namespace wavelens::codegen {

struct PlannedPart {
  Task task;
  /// A hash of all that its code depends on.
  std::uint64_t key = 0;
  /// Of the functions in `task.compiled`.
  std::vector<Range> extents;
  std::uint64_t weight = 0;
};

/// Each part has a price of its own, so parts are small only where `expectsEdits`. Entry points that
/// `--function` has no use for are in no part.
std::vector<PlannedPart> planParts(std::string_view text, Language language, const Outline& outline,
                                   bool expectsEdits, std::span<const std::string> patterns);

} // namespace wavelens::codegen

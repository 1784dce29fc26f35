// Fixing everything at once: the quick fixes of many diagnostics, as edits that do not collide.
#pragma once

#include "diagnostics/diagnostic.h"

#include <map>

namespace wavelens {

struct FixSet {
  /// For each file, in the order of their places.
  std::map<FileId, std::vector<Edit>> edits;
  /// How many diagnostics they fix.
  std::size_t count = 0;
};

/// A warning or an error with a fix.
bool isFixable(const Diagnostic& diagnostic);

/// The best fix of each warning and error. One that collides with an earlier one is left for another round.
FixSet compatibleFixes(const std::vector<Diagnostic>& diagnostics);

/// An edit's text with the line ends that `file` has.
std::string withLineEndsOf(const SourceFile& file, std::string_view text);
/// `edits` are in order, and all in `file`.
std::string applyEdits(const SourceFile& file, const std::vector<Edit>& edits);

} // namespace wavelens

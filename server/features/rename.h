// Renames a name everywhere, or says why that would change what the file means.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct Replacement {
  Place place;
  std::string text;
};

struct Renaming {
  /// Empty unless it is refused.
  std::string refusal;
  /// The name under the cursor.
  Range range;
  std::vector<Replacement> replacements;
};

/// Checks all that does not depend on the new name, and gives no replacements.
Renaming prepareRename(const Subject& subject, Offset offset);
/// The new name may come with its sigil.
Renaming renameAt(const Subject& subject, Offset offset, std::string_view newName);

} // namespace wavelens

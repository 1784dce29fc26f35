// Every mention of a name, and every operand of the function that overlaps a register.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct Highlight {
  Range range;
  bool isWritten = false;

  auto operator<=>(const Highlight&) const = default;
};

/// In this file, in the order of the text.
std::vector<Highlight> findHighlights(const Subject& subject, Offset offset);
/// In all files that are assembled with one that mentions the name.
std::vector<Place> findReferences(const Subject& subject, Offset offset, bool withDefinitions);

} // namespace wavelens

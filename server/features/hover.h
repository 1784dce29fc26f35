// What the word under the cursor means, and what the analyses know about it there.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct Hover {
  Range range;
  std::string markdown;
};

std::optional<Hover> getHover(const Subject& subject, Offset offset);

} // namespace wavelens

// A line of figures over each function.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct CodeLens {
  Range range;
  std::string title;
  std::string function;
};

/// While the analysis is behind the text, the lenses keep their places and say so, with no figures.
std::vector<CodeLens> getCodeLenses(const Subject& subject);

} // namespace wavelens

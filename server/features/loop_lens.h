// A line with the estimate of cycles over each loop.
#pragma once

#include "features/code_lens.h"

namespace wavelens {

/// While the analysis is behind the text, the lenses keep their places and say so, with no figures. Where
/// several loops share a place, as in a macro call or a repetition, the first stands for them.
std::vector<CodeLens> getLoopLenses(const Subject& subject);

} // namespace wavelens

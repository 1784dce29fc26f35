// Works out a function's entry state from its descriptor, its stage, the calling convention or the code
// generator's own record.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

EntryState entryStateOf(const Analysis& analysis, const Function& function);

} // namespace wavelens

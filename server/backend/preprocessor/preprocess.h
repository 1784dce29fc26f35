// Assembly that goes through the C preprocessor first, as `clang -x assembler-with-cpp` has it.
#pragma once

#include "backend/assembly/assemble.h"

namespace wavelens {

/// False for a text that the preprocessor would leave as it is, which then costs no more than this search.
bool needsPreprocessor(const Job& job);

/// As tryAssembling, with every place in the text as it is written.
Attempt tryPreprocessed(const Job& job, std::optional<std::uint64_t> mostMisfits);

} // namespace wavelens

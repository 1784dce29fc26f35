// An object from LLVM after 22 states no function's frame, only each kernel's sum with its callees. A
// function that calls shows its frame by moving the stack pointer, so what is left over belongs to one that
// does not.
#pragma once

#include "analysis/stack.h"

namespace wavelens {

/// Where only one such function can hold what is left over, raises its frame in `measured`. `summed` are the
/// same figures with the callees added. Says whether any frame was raised.
bool inferLeafFrames(const Analysis& analysis, const std::vector<StackFigures>& summed,
                     std::vector<StackFigures>& measured);

/// The compiler's sum for a kernel whose own frame it does not state; nothing if it may hold a guess.
std::optional<std::uint64_t> statedTotalOf(const Function& kernel, const StackFigures& summed);

} // namespace wavelens

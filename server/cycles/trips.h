// How often a loop runs, where constants decide that.
#pragma once

#include "cycles/regions.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavelens::cycles {

/// `uncertain` are the registers that its inner loops write, or blocks that not every trip runs. A last trip
/// that leaves before it is half done does not count.
std::optional<std::uint64_t> constantTripsOf(const Function& function, const Region& loop,
                                             const RegSet& uncertain,
                                             llvm::function_ref<bool(BlockIndex)> isInside);

} // namespace wavelens::cycles

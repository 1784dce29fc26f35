// From an instruction to its place in the flow graph.
#pragma once

#include "analysis/analysis.h"
#include "flow/graph.h"

#include <llvm/ADT/SmallVector.h>

namespace wavelens {

/// In ascending order. An instruction of a subroutine is in several, and one that cannot be reached in none.
llvm::SmallVector<BlockIndex, 4> blocksHolding(const Function& function, InstructionId id);

} // namespace wavelens

// Two global accesses can race only behind one pointer. Most are loads through an argument that nothing
// stores through, and the run need not work out their addresses.
#pragma once

#include "analysis/analysis.h"

namespace wavelens::workgroup {

/// The access has no other that it could race with. Known only in a kernel whose metadata lists its pointers,
/// and that keeps none in scratch.
bool isLoneAccess(const Function& function, InstructionId id);

} // namespace wavelens::workgroup

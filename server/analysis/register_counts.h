// How many registers each function needs, and how many waves that leaves room for.
#pragma once

#include "analysis/analysis.h"
#include "analysis/resource_symbols.h"

namespace wavelens {

void countRegisters(Analysis& analysis, const ResourceSymbols& symbols);

/// For an entry point whose registers are counted.
std::optional<Occupancy> occupancyOf(const Analysis& analysis, const Function& function);

/// Dynamic-VGPR mode, in which a wave asks for VGPRs in blocks of this size as it goes; else 0.
unsigned dynamicVgprBlock(const Function& function);

} // namespace wavelens

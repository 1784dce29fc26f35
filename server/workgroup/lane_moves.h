// Which lane each lane takes its value from, under DPP, v_permlane and ds_swizzle.
#pragma once

#include "isa/operations.h"

namespace wavelens::workgroup {

/// Nothing if the lane has no source, as past the end of a row.
std::optional<unsigned> dppSource(unsigned control, unsigned lane);
unsigned dpp8Source(std::uint32_t selectors, unsigned lane);
/// Nothing for the modes that rotate or reverse bits.
std::optional<unsigned> swizzleSource(unsigned pattern, unsigned lane);
/// For the permutations of one register; `selectors` has four bits for each lane of a row.
unsigned permutedSource(Permutation permutation, std::uint64_t selectors, unsigned lane);

} // namespace wavelens::workgroup

// The floating-point steps of an integer division, for which the GPU has no instruction.
#pragma once

#include "isa/opcodes.h"

namespace wavelens {

/// On the bits of the sources. The reciprocal may differ from the hardware's in its last bit, which the
/// integer steps that follow it correct.
using DivisionStep = std::uint32_t (*)(std::uint32_t a, std::uint32_t b);

/// Null for any other instruction.
DivisionStep divisionStepOf(const OpcodeInfo& info);

} // namespace wavelens

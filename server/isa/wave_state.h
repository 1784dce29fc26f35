// How an opcode depends on the state of its wave: on M0, on EXEC and on the wave's size.
#pragma once

#include "isa/opcodes.h"

namespace wavelens {

class Gpu;

/// What an instruction takes from M0.
enum class M0Use : std::uint8_t {
  None,
  /// Up to GFX8, an LDS access at or past M0 fails.
  LdsLimit,
  LdsAddress,
  /// The base and the size of the wave's part of GDS.
  GdsRange,
  RegisterIndex,
  /// Any other operand, such as a lane, a barrier or the registers of a block.
  Operand,
};

/// `isGds` is the instruction's `gds` bit. LLVM lists M0 for more instructions than need it, as for all
/// messages. M0 as a named operand is not covered.
M0Use m0UseOf(const Gpu& gpu, const OpcodeInfo& info, bool isGds);

/// With no lane active it does nothing at all. That is not so for a compare, which clears its mask, nor for
/// what ignores EXEC.
bool needsActiveLanes(const OpcodeInfo& info);

/// 32 or 64 for an opcode that is made for one wave size; else 0.
unsigned waveSizeOf(const OpcodeInfo& info);

} // namespace wavelens

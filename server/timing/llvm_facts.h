// What the timing checks take from LLVM's AMDGPU library, which does not install the headers for it.
#pragma once

#include "isa/opcodes.h"
#include "target/gpu.h"

namespace wavelens::timing {

/// The fields of the operand of `s_waitcnt`, whose layout differs between generations.
struct WaitcntFields {
  unsigned vmcnt = 0;
  unsigned expcnt = 0;
  unsigned lgkmcnt = 0;
};

WaitcntFields decodeWaitcnt(const Gpu& gpu, unsigned operand);
unsigned encodeWaitcnt(const Gpu& gpu, WaitcntFields fields);

/// The largest values of the counters that only GFX12 and later have.
struct SplitCounterLimits {
  unsigned sample = 0;
  unsigned bvh = 0;
  unsigned km = 0;
};

SplitCounterLimits splitCounterLimits(const Gpu& gpu);

/// The fields of the operand of `s_waitcnt_depctr` and `s_wait_alu`.
enum class Dependency : std::uint8_t { VaVdst, VaSdst, VaVcc, VmVsrc, SaSdst };

/// Whether the operand waits for this field at all.
bool waitsFor(unsigned operand, Dependency field);
/// The operand that waits for this field to be zero, and for nothing else.
unsigned encodeDependency(Dependency field);

/// How many passes a matrix instruction takes; 0 where that depends on its operands.
unsigned passesOf(const Gpu& gpu, Opcode opcode);

} // namespace wavelens::timing

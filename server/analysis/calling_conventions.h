// Which registers a function keeps for its caller, by each of LLVM's calling conventions.
#pragma once

#include "program/compiled.h"
#include "target/gpu.h"

#include <bitset>

namespace wavelens {

/// Unlike a RegSet, it has all the operations on sets.
using Registers = std::bitset<RegCount>;

/// From `first` to `last`, with both.
inline Registers registersBetween(Reg first, Reg last) {
  return ~Registers() >> (RegCount - 1 - (indexOf(last) - indexOf(first))) << indexOf(first);
}
/// As few ranges as cover them.
std::vector<RegRange> rangesOf(const Registers& registers);

/// Without the return address and the stack pointer, which have rules of their own. For C it is the set of
/// LLVM 21, which earlier releases also keep.
Registers keptBy(CallingConvention convention, const Gpu& gpu);

} // namespace wavelens

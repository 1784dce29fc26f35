// How the hardware takes the numbers that an instruction holds.
#pragma once

#include <optional>

namespace wavelens {

class Gpu;
struct OpcodeInfo;

/// An operand that has a field of its own, such as an offset or a mask, and is no source.
bool isNumberField(const OpcodeInfo& info, unsigned operand);
/// The width of the float that a source is read as; 0 for any other operand.
unsigned floatBitsOf(const OpcodeInfo& info, unsigned operand);
/// Its 16-bit constant is sign-extended, as that of s_movk_i32 is.
bool extendsSign(const OpcodeInfo& info);
/// It is a source of 64 bits, whose high half is zeros if it is a 32-bit literal.
bool extendsWithZeros(const OpcodeInfo& info, unsigned operand);
/// For s_nop, s_sleep, the waits on one counter and their like: how many of the constant's 16 bits count.
std::optional<unsigned> heededBitsOf(const OpcodeInfo& info, const Gpu& gpu);

} // namespace wavelens

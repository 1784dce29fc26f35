// The few instructions and operands that a hazard singles out, and that nothing else needs to tell apart.
#pragma once

#include <cstdint>
#include <span>

namespace wavelens {

class Gpu;
struct OpcodeInfo;

enum class Erratum : std::uint8_t { None, SetVgprMsb, SetPriority, SetHalt, AsyncBarrierArrive };

Erratum erratumOf(const OpcodeInfo& info);

/// It may write part of its result before it has read all its sources, so they must not share a register.
bool writesResultEarly(const OpcodeInfo& info, const Gpu& gpu);

/// Which words of gfx1250's src_flat_scratch_base an encoding reads: bit 0 for the low one, bit 1 for the
/// high one.
unsigned scratchBaseWordsIn(const OpcodeInfo& info, std::span<const std::uint32_t> encoding);

} // namespace wavelens

// How a GPU hands out registers, LDS and scratch.
#pragma once

#include "target/gpu.h"

namespace wavelens {

/// The same GPU in another wave size or workgroup mode, which changes its resources.
const Gpu& variantOf(const Gpu& gpu, unsigned waveSize, bool cuMode);

/// What a descriptor's register counts and LDS size are multiples of.
unsigned vgprEncodingGranule(const Gpu& gpu, unsigned waveSize);
constexpr unsigned SgprEncodingGranule = 8;
/// What the hardware gives a wave that declares this many registers.
unsigned allocatedVgprs(const Gpu& gpu, unsigned waveSize, unsigned declared);
unsigned allocatedSgprs(const Gpu& gpu, unsigned declared);
unsigned ldsGranule(const Gpu& gpu);
/// The bytes that one workgroup can have.
unsigned mostLds(const Gpu& gpu);
/// In bytes for each wave: what scratch is allocated in multiples of, and the most that a wave can get.
unsigned scratchGranule(const Gpu& gpu);
std::uint64_t mostScratchPerWave(const Gpu& gpu);

/// The SGPRs above the numbered ones that hold VCC, FLAT_SCRATCH and XNACK_MASK.
unsigned extraSgprs(const Gpu& gpu, bool vcc, bool flatScratch, bool xnack);
unsigned addressableSgprs(const Gpu& gpu);
/// What VGPRs and AGPRs together take from the register file.
unsigned totalVgprs(const Gpu& gpu, unsigned vgprs, unsigned agprs);

/// Waves for each SIMD, by one resource at a time.
unsigned mostWaves(const Gpu& gpu);
/// The SIMDs that the waves of one workgroup are spread over.
unsigned simdsPerWorkgroup(const Gpu& gpu);
unsigned wavesBySgprs(const Gpu& gpu, unsigned sgprs);
unsigned wavesByVgprs(const Gpu& gpu, unsigned vgprs, unsigned dynamicBlock);
/// For workgroups of any size from `smallest` to `largest` work-items.
unsigned wavesByWorkgroups(const Gpu& gpu, std::uint64_t ldsBytes, unsigned smallest, unsigned largest);

} // namespace wavelens

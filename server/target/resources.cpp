#include "target/resources.h"

#include "target/llvm_private.h"
#include "text/strings.h"

#include <llvm/Support/MathExtras.h>

namespace wavelens {

namespace isa = llvm::AMDGPU::IsaInfo;

const Gpu& variantOf(const Gpu& gpu, unsigned waveSize, bool cuMode) {
  Target variant = gpu.target;
  variant.features +=
      concat(variant.features.empty() ? "" : ",",
             waveSize == 32 ? "-wavefrontsize64,+wavefrontsize32" : "-wavefrontsize32,+wavefrontsize64",
             cuMode ? ",+cumode" : ",-cumode");
  return Gpu::of(variant);
}

unsigned vgprEncodingGranule(const Gpu& gpu, unsigned waveSize) {
  return isa::getVGPREncodingGranule(&gpu.subtarget(), waveSize == 32);
}

unsigned allocatedVgprs(const Gpu& gpu, unsigned waveSize, unsigned declared) {
  return llvm::alignTo(std::max(declared, 1U), isa::getVGPRAllocGranule(&gpu.subtarget(), 0, waveSize == 32));
}

unsigned allocatedSgprs(const Gpu& gpu, unsigned declared) {
  return llvm::alignTo(std::max(declared, 1U), isa::getSGPRAllocGranule(&gpu.subtarget()));
}

unsigned ldsGranule(const Gpu& gpu) { return llvm::AMDGPU::getLdsDwGranularity(gpu.subtarget()) * 4; }

unsigned mostLds(const Gpu& gpu) { return isa::getAddressableLocalMemorySize(&gpu.subtarget()); }

unsigned scratchGranule(const Gpu& gpu) { return gpu.isAtLeast(Generation::Gfx11) ? 256 : 1024; }

std::uint64_t mostScratchPerWave(const Gpu& gpu) {
  // The width of WAVESIZE in COMPUTE_TMPRING_SIZE.
  const unsigned bits = gpu.isAtLeast(Generation::Gfx12) ? 18 : gpu.isAtLeast(Generation::Gfx11) ? 15 : 13;
  return ((std::uint64_t{1} << bits) - 1) * scratchGranule(gpu);
}

unsigned extraSgprs(const Gpu& gpu, bool vcc, bool flatScratch, bool xnack) {
  return isa::getNumExtraSGPRs(&gpu.subtarget(), vcc, flatScratch, xnack);
}

unsigned addressableSgprs(const Gpu& gpu) { return isa::getAddressableNumSGPRs(&gpu.subtarget()); }

unsigned totalVgprs(const Gpu& gpu, unsigned vgprs, unsigned agprs) {
  return llvm::AMDGPU::getTotalNumVGPRs(gpu.unifiedVgprFile, static_cast<int>(agprs),
                                        static_cast<int>(vgprs));
}

unsigned mostWaves(const Gpu& gpu) { return isa::getMaxWavesPerEU(&gpu.subtarget()); }

unsigned simdsPerWorkgroup(const Gpu& gpu) { return isa::getEUsPerCU(&gpu.subtarget()); }

unsigned wavesBySgprs(const Gpu& gpu, unsigned sgprs) {
  using Theirs = llvm::AMDGPUSubtarget::Generation;
  const auto generation =
      static_cast<Theirs>(Theirs::SouthernIslands + static_cast<unsigned>(gpu.generation) / 10 - 6);
  return std::min(mostWaves(gpu), isa::getOccupancyWithNumSGPRs(sgprs, mostWaves(gpu), generation));
}

unsigned wavesByVgprs(const Gpu& gpu, unsigned vgprs, unsigned dynamicBlock) {
  return isa::getNumWavesPerEUWithNumVGPRs(&gpu.subtarget(), vgprs, dynamicBlock);
}

unsigned wavesByWorkgroups(const Gpu& gpu, std::uint64_t ldsBytes, unsigned smallest, unsigned largest) {
  const unsigned byLds = isa::getLocalMemorySize(&gpu.subtarget()) / std::max<std::uint64_t>(ldsBytes, 1);
  if (byLds == 0)
    return 1;
  const auto wavesIn = [&](unsigned size) { return (size + gpu.waveSize - 1) / gpu.waveSize; };
  const auto groups = [&](unsigned size) {
    return std::min(byLds, isa::getMaxWorkGroupsPerCU(&gpu.subtarget(), size));
  };
  const unsigned simds = simdsPerWorkgroup(gpu);
  // llc looks only at the two ends of the range, and where the small end wins it lets those groups grow into
  // the free slots. We give its figure, not the best over all sizes.
  unsigned waves = groups(largest) * wavesIn(largest);
  if (waves < groups(smallest) * wavesIn(smallest))
    waves = groups(smallest) * std::min(mostWaves(gpu) * simds / groups(smallest), wavesIn(largest));
  return std::clamp((waves + simds - 1) / simds, 1U, mostWaves(gpu));
}

} // namespace wavelens

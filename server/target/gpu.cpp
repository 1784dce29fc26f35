#include "target/gpu.h"

#include "text/strings.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/TargetParser.h>

#include <map>
#include <mutex>

namespace wavelens {
namespace {

/// Only for its lists of all GPUs and features.
const llvm::MCSubtargetInfo& anySubtarget() {
  static const llvm::MCSubtargetInfo* const any =
      amdgpuTarget().createMCSubtargetInfo(llvm::Triple("amdgcn--"), "", "");
  return *any;
}

const llvm::SubtargetFeatureKV* findFeature(std::string_view name) {
  const llvm::ArrayRef<llvm::SubtargetFeatureKV> all = anySubtarget().getAllProcessorFeatures();
  const auto* found = llvm::lower_bound(all, llvm::StringRef(name));
  return found != all.end() && found->Key == name ? found : nullptr;
}

auto ageOf(const std::string& cpu) {
  const llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(cpu);
  return std::tuple(version.Major, version.Minor, contains(cpu, "generic"), version.Stepping);
}

} // namespace

const llvm::Target& amdgpuTarget() {
  static const llvm::Target* const target = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmParser();
    LLVMInitializeAMDGPUDisassembler();
    std::string error;
    return llvm::TargetRegistry::lookupTarget(llvm::Triple("amdgcn--"), error);
  }();
  return *target;
}

const Gpu& Gpu::of(const Target& target) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::string, Gpu>;
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = known.try_emplace(concat(target.triple, ' ', target.cpu, ' ', target.features));
  Gpu& gpu = entry->second;
  if (!isNew)
    return gpu;
  gpu.subtarget_ =
      amdgpuTarget().createMCSubtargetInfo(llvm::Triple(target.triple), target.cpu, target.features);
  const llvm::StringRef name = llvm::AMDGPU::getArchNameAMDGCN(llvm::AMDGPU::parseArchAMDGCN(target.cpu));
  gpu.name = name.empty() ? target.cpu : name.str();
  gpu.target = {target.triple, target.cpu, target.features};
  const unsigned major = std::max(llvm::AMDGPU::getIsaVersion(target.cpu).Major, 6U);
  using enum Generation;
  gpu.generation = major > 12                 ? Unknown
                   : gpu.has("gfx1250-insts") ? Gfx125
                                              : static_cast<Generation>(major * 10);
  for (const auto& [feature, cdna] : {std::pair("mai-insts", Cdna::Cdna1),
                                      {"gfx90a-insts", Cdna::Cdna2},
                                      {"gfx940-insts", Cdna::Cdna3},
                                      {"gfx950-insts", Cdna::Cdna4}})
    gpu.cdna = gpu.generation == Gfx9 && gpu.has(feature) ? cdna : gpu.cdna;
  gpu.hasWave32 = gpu.hasChainCalls = gpu.hasClauses = gpu.hasStoreCounter = gpu.isAtLeast(Gfx10);
  gpu.hasWave64 = gpu.generation != Gfx125;
  gpu.hasWorkgroupProcessors = gpu.isAtLeast(Gfx10) && gpu.generation != Gfx125;
  const bool wave64 = gpu.has("wavefrontsize64") && !contains(target.features, "+wavefrontsize32");
  gpu.waveSize = !gpu.hasWave32 || wave64 ? 64 : 32;
  gpu.architectedScratch = gpu.has("architected-flat-scratch");
  gpu.architectedSgprs = gpu.has("architected-sgprs");
  gpu.packedWorkItemIds = gpu.has("packed-tid");
  gpu.hasAgprs = gpu.has("mai-insts");
  gpu.unifiedVgprFile = gpu.has("gfx90a-insts");
  gpu.hasVgprBanks = gpu.has("1024-addressable-vgprs");
  gpu.allocatesSgprs = !gpu.isAtLeast(Gfx10);
  gpu.hasFlatInstructions = gpu.isAtLeast(Gfx7);
  gpu.hasGlobalInstructions = gpu.mergesStages = gpu.isAtLeast(Gfx9);
  gpu.usesFlatScratch = gpu.architectedScratch || (gpu.isAtLeast(Gfx9) && gpu.has("enable-flat-scratch"));
  gpu.mayUseXnack = gpu.has("xnack-support") && (gpu.has("xnack") || !contains(target.features, "-xnack"));
  gpu.scalarOffsetsAreWords = !gpu.isAtLeast(Gfx8);
  gpu.hasSplitCounters = gpu.isAtLeast(Gfx12);
  gpu.waitsAtBarriers = gpu.has("auto-waitcnt-before-barrier");
  gpu.longestNop = gpu.isAtLeast(Gfx8) ? 16 : 8;
  return gpu;
}

const std::vector<std::string>& Gpu::names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> found;
    for (const llvm::SubtargetSubTypeKV& cpu : anySubtarget().getAllProcessorDescriptions())
      if (std::string_view(cpu.Key).starts_with("gfx"))
        found.emplace_back(cpu.Key);
    std::stable_sort(found.begin(), found.end(),
                     [](const auto& a, const auto& b) { return ageOf(a) < ageOf(b); });
    return found;
  }();
  return names;
}

bool Gpu::isKnown(std::string_view cpu) { return anySubtarget().isCPUStringValid(cpu); }

bool Gpu::isKnownFeature(std::string_view feature) { return findFeature(feature) != nullptr; }

bool Gpu::has(std::string_view feature) const {
  const llvm::SubtargetFeatureKV* found = findFeature(feature);
  return found && subtarget_->hasFeature(found->Value);
}

} // namespace wavelens

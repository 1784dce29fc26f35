// The GPUs from which a user may pick. LLVM has their names, but not those of their architectures.
#include "features/views/gpu_list.h"

#include "engine/unstated_features.h"
#include "target/gpu.h"

#include <array>

namespace wavelens {
namespace {

struct Family {
  std::string_view prefix;
  std::string_view name;
};

/// The first match counts.
constexpr auto Families = std::to_array<Family>({
    {"gfx6", "GCN 1"},
    {"gfx7", "GCN 2"},
    {"gfx8", "GCN 3 and 4"},
    {"gfx908", "CDNA 1"},
    {"gfx90a", "CDNA 2"},
    {"gfx94", "CDNA 3"},
    {"gfx95", "CDNA 4"},
    {"gfx9-4", "CDNA 3 and 4"},
    {"gfx9", "GCN 5"},
    {"gfx101", "RDNA 1"},
    {"gfx10-1", "RDNA 1"},
    {"gfx10", "RDNA 2"},
    {"gfx115", "RDNA 3.5"},
    {"gfx11", "RDNA 3"},
    {"gfx125", "GFX12.5"},
    {"gfx12", "RDNA 4"},
});

std::string familyOf(std::string_view name) {
  for (const Family& family : Families)
    if (name.starts_with(family.prefix))
      return std::string(family.name);
  return {};
}

} // namespace

std::vector<GpuChoice> gpuChoices() {
  std::vector<GpuChoice> choices;
  for (const std::string& name : Gpu::names()) {
    const Gpu& gpu = Gpu::of({"amdgcn-amd-amdhsa", name});
    choices.push_back({name, familyOf(name), {gpu.waveSize}, gpu.has("xnack-support")});
    if (hasBothWaveSizes(gpu))
      choices.back().waveSizes = {32, 64};
  }
  return choices;
}

} // namespace wavelens

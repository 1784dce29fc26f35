// Waves for each SIMD, as llc counts them.
#include "analysis/occupancy.h"

#include "analysis/register_counts.h"
#include "target/resources.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Limit = Occupancy::Limit;

constexpr unsigned LargestWorkgroup = 1024;
constexpr std::uint64_t MoreThanAnyFile = 4096;

std::optional<std::int64_t> numberOf(const Setting* map, std::string_view key) {
  const Setting* setting = map ? map->find(key) : nullptr;
  return setting ? setting->number : std::nullopt;
}

struct Demand {
  unsigned vgprs = 0;
  unsigned sgprs = 0;
  std::uint64_t lds = 0;
  unsigned smallestGroup = 1;
  unsigned largestGroup = LargestWorkgroup;
  unsigned dynamicBlock = 0;
};

void findGroupSizes(const Function& function, Demand& demand) {
  const Setting* metadata = function.declared.metadata;
  if (function.stage != Stage::Cs)
    demand.largestGroup = function.waveSize;
  const std::optional<std::int64_t> largest = numberOf(metadata, ".max_flat_workgroup_size");
  demand.largestGroup = std::clamp<std::int64_t>(largest.value_or(demand.largestGroup), 1, LargestWorkgroup);
  const Setting* required =
      metadata ? metadata->find(largest ? ".reqd_workgroup_size" : ".threadgroup_dimensions") : nullptr;
  if (!required || required->children.size() != 3)
    return;
  std::int64_t size = 1;
  for (const Setting& dimension : required->children)
    size *= std::clamp<std::int64_t>(dimension.number.value_or(0), 0, LargestWorkgroup);
  if (size == demand.largestGroup || (!largest && size >= 1 && size <= LargestWorkgroup))
    demand.smallestGroup = demand.largestGroup = size;
}

Demand demandOf(const Function& function) {
  const Gpu& gpu = *function.gpu;
  const Declared& declared = function.declared;
  const RegisterCounts& counts = countsOf(function);
  Demand demand{totalVgprs(gpu, *counts.vgprs, *counts.agprs), *counts.sgprs,
                ldsSizeOf(function).value_or(0)};
  demand.dynamicBlock = dynamicVgprBlock(function);
  findGroupSizes(function, demand);
  if (declared.vgprs.primary)
    demand.vgprs = std::min(declared.vgprs.primary.value, MoreThanAnyFile);
  // The exact count is nearer to llc's than one that is rounded up to 8, since the steps are not multiples of
  // it.
  const Stated sgprs = declared.sgprs.primary;
  if (sgprs && sgprs.width != 0) {
    const unsigned exact =
        declared.sgprs.metadata ? declared.sgprs.metadata.value : counts.llvmSgprs.value_or(*counts.sgprs);
    demand.sgprs = std::clamp<std::uint64_t>(exact, sgprs.value - SgprEncodingGranule + 1, sgprs.value);
  } else if (sgprs) {
    demand.sgprs = std::min(sgprs.value, MoreThanAnyFile);
  }
  demand.sgprs += sgprs ? reservedSgprs(function) : 0;
  return demand;
}

bool isInCuMode(const Function& function) {
  const Setting* descriptor = function.declared.descriptor ? &function.declared.descriptor->root : nullptr;
  const std::optional<std::int64_t> stated = numberOf(descriptor, ".amdhsa_workgroup_processor_mode");
  return stated ? *stated == 0 : function.gpu->has("cumode");
}

/// The largest amount below `now` that gives more waves; `wavesWith` never rises with the amount.
template <typename WavesWith>
std::uint64_t largestBetter(std::uint64_t now, unsigned waves, WavesWith wavesWith) {
  std::uint64_t low = 0;
  for (std::uint64_t high = now; low + 1 < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    (wavesWith(middle) > waves ? low : high) = middle;
  }
  return low;
}

class Budget {
public:
  Budget(const Gpu& gpu, const Demand& demand) : gpu_(gpu), demand_(demand) {}

  unsigned byVgprs(std::uint64_t count) const { return wavesByVgprs(gpu_, count, demand_.dynamicBlock); }
  unsigned bySgprs(std::uint64_t count) const { return wavesBySgprs(gpu_, count); }
  unsigned byLds(std::uint64_t bytes) const {
    return wavesByWorkgroups(gpu_, bytes, demand_.smallestGroup, demand_.largestGroup);
  }
  unsigned waves(const Demand& d) const {
    return std::min({byVgprs(d.vgprs), bySgprs(d.sgprs), byLds(d.lds)});
  }

  Limit limit() const {
    const unsigned now = waves(demand_);
    if (now == mostWaves(gpu_))
      return Limit::Hardware;
    if (now == byLds(0))
      return Limit::WorkgroupSize;
    return now == byVgprs(demand_.vgprs)   ? Limit::Vgprs
           : now == bySgprs(demand_.sgprs) ? Limit::Sgprs
                                           : Limit::Lds;
  }

  /// Every resource that is at its limit has to shrink.
  std::string nextStep() const {
    const unsigned now = waves(demand_);
    if (now >= byLds(0))
      return {};
    Demand less = demand_;
    std::vector<std::string> cuts;
    const auto cut = [&](auto& amount, unsigned (Budget::*wavesWith)(std::uint64_t) const,
                         std::string_view one, std::string_view many) {
      if ((this->*wavesWith)(amount) > now)
        return;
      const std::uint64_t saved =
          amount - largestBetter(amount, now, [&](std::uint64_t n) { return (this->*wavesWith)(n); });
      cuts.push_back(concat(saved, " fewer ", saved == 1 ? one : many));
      amount -= saved;
    };
    cut(less.vgprs, &Budget::byVgprs, "VGPR", "VGPRs");
    cut(less.sgprs, &Budget::bySgprs, "SGPR", "SGPRs");
    cut(less.lds, &Budget::byLds, "byte of LDS", "bytes of LDS");
    const bool isOne = cuts.size() == 1 && cuts[0].starts_with("1 ");
    return concat(listed(cuts), isOne ? " gives " : " give ", counted(waves(less), "wave"));
  }

  std::vector<std::pair<unsigned, unsigned>> vgprSteps() const {
    const unsigned most = gpu_.unifiedVgprFile ? 512 : gpu_.hasVgprBanks ? VgprCount : 256;
    std::vector<std::pair<unsigned, unsigned>> steps;
    for (unsigned count = most; count > 0;
         count = largestBetter(count, steps.back().first, [&](std::uint64_t n) { return byVgprs(n); }))
      steps.emplace_back(byVgprs(count), count);
    return steps;
  }

private:
  const Gpu& gpu_;
  Demand demand_;
};

std::optional<Occupancy> findOccupancy(const Function& function) {
  if (!function.isEntryPoint() || !countsOf(function).vgprs)
    return std::nullopt;
  const Gpu& gpu = function.gpu->hasWave32 ? variantOf(*function.gpu, function.waveSize, isInCuMode(function))
                                           : *function.gpu;
  const Demand demand = demandOf(function);
  const Budget budget(gpu, demand);
  Occupancy occupancy{budget.waves(demand), mostWaves(gpu), budget.limit(), budget.nextStep(),
                      budget.vgprSteps()};
  // The code generator also knows the smallest workgroup and "amdgpu-waves-per-eu", which no descriptor
  // states.
  if (function.compiled && function.compiled->occupancy && function.compiled->occupancy != occupancy.waves) {
    occupancy.waves = *function.compiled->occupancy;
    occupancy.limit = occupancy.waves == occupancy.mostWaves ? Limit::Hardware : Limit::Attribute;
    occupancy.nextStep.clear();
  }
  return occupancy;
}

} // namespace

const std::optional<Occupancy>& occupancyOf(const Function& function) {
  return function.results.get("occupancy", [&] { return findOccupancy(function); });
}

std::optional<std::uint64_t> ldsSizeOf(const Function& function) {
  const Declared& declared = function.declared;
  if (function.compiled)
    return function.compiled->ldsSize;
  if (declared.ldsSize.primary)
    return declared.ldsSize.primary.value;
  if (declared.descriptor && declared.descriptor->kind != Declaration::Kind::Config &&
      !declared.descriptorIsBroken)
    return 0;
  return declared.ldsSize.metadata ? std::optional(declared.ldsSize.metadata.value) : std::nullopt;
}

} // namespace wavelens

// Waves for each SIMD, as llc counts them.
#include "analysis/occupancy.h"

#include "analysis/declaration_index.h"
#include "analysis/launch_faults.h"
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "target/resources.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Limit = Occupancy::Limit;

constexpr unsigned LargestWorkgroup = 1024;
constexpr std::uint64_t MoreThanAnyFile = 4096;

/// On GPUs with LLVM's `sgpr-init-bug`, every wave has this many.
constexpr unsigned FixedSgprs = 96;

struct Registers {
  /// By the code, and by a wave: what is declared, where anything is.
  unsigned used = 0;
  unsigned allocated = 0;
  /// The author chose the number. llc's own follows from the use, and is padded up to any other limit.
  bool isDeclared = false;
};

struct Demand {
  Registers vgprs;
  Registers sgprs;
  bool sgprsAreFixed = false;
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

Demand demandOf(const Function& function, const LaunchDemand& launch) {
  const Gpu& gpu = *function.gpu;
  const Declared& declared = function.declared;
  const RegisterCounts& counts = countsOf(function);
  const auto start = [&](unsigned used, const Stated& stated) {
    return Registers{used, used, stated && !function.compiled};
  };
  Demand demand{start(totalVgprs(gpu, *counts.vgprs, *counts.agprs), declared.vgprs.primary),
                start(*counts.sgprs, declared.sgprs.primary), gpu.has("sgpr-init-bug"), launch.lds};
  // What llc declares rests on its own count, which has registers that are only read, and those of unknown
  // callees.
  if (function.compiled) {
    demand.vgprs.used =
        totalVgprs(gpu, counts.llvmVgprs.value_or(*counts.vgprs), counts.llvmAgprs.value_or(*counts.agprs));
    demand.sgprs.used = counts.llvmSgprs.value_or(*counts.sgprs);
  }
  demand.dynamicBlock = dynamicVgprBlock(function);
  findGroupSizes(function, demand);
  if (launch.workItems)
    demand.smallestGroup = demand.largestGroup = *launch.workItems;
  if (declared.vgprs.primary)
    demand.vgprs.allocated = std::min(declared.vgprs.primary.value, MoreThanAnyFile);
  // The exact count is nearer to llc's than one that is rounded up to 8, since the steps are not multiples of
  // it.
  const Stated sgprs = declared.sgprs.primary;
  if (sgprs && sgprs.width != 0) {
    const unsigned exact =
        declared.sgprs.metadata ? declared.sgprs.metadata.value : counts.llvmSgprs.value_or(*counts.sgprs);
    demand.sgprs.allocated =
        std::clamp<std::uint64_t>(exact, sgprs.value - SgprEncodingGranule + 1, sgprs.value);
  } else if (sgprs) {
    demand.sgprs.allocated = std::min(sgprs.value, MoreThanAnyFile);
  }
  demand.sgprs.allocated += sgprs ? reservedSgprs(function) : 0;
  if (demand.sgprsAreFixed)
    demand.sgprs = {FixedSgprs, FixedSgprs};
  return demand;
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
  unsigned waves() const {
    return std::min({byVgprs(demand_.vgprs.allocated), bySgprs(demand_.sgprs.allocated), byLds(demand_.lds)});
  }

  /// What the code needs comes before registers that are only declared.
  Limit limit() const {
    const unsigned now = waves();
    const auto holdsBack = [&](const Registers& registers, WavesWith wavesWith) {
      return (this->*wavesWith)(std::min(registers.used, registers.allocated)) == now;
    };
    const bool vgprsBind = byVgprs(demand_.vgprs.allocated) == now;
    if (now == mostWaves(gpu_))
      return Limit::Hardware;
    if (now == byLds(0))
      return Limit::WorkgroupSize;
    if (holdsBack(demand_.vgprs, &Budget::byVgprs))
      return Limit::Vgprs;
    if (holdsBack(demand_.sgprs, &Budget::bySgprs))
      return Limit::Sgprs;
    if (now == byLds(demand_.lds))
      return Limit::Lds;
    if (!(vgprsBind ? demand_.vgprs : demand_.sgprs).isDeclared)
      return Limit::Attribute;
    return vgprsBind ? Limit::Vgprs : Limit::Sgprs;
  }

  /// Every resource that is at its limit has to shrink.
  std::string nextStep(std::optional<std::uint64_t>& ldsLeft) const {
    const unsigned now = waves();
    const unsigned block = ldsGranule(gpu_);
    // llc's figure leaves out that LDS is allocated in blocks.
    if (const unsigned real = byLds((demand_.lds + block - 1) / block * block); real < now) {
      ldsLeft = demand_.lds / block * block;
      return concat("LDS comes in blocks of ", block, " bytes, so the hardware runs only ",
                    counted(real, "wave"), "; ", fewerBytes(demand_.lds % block), " gives ", now);
    }
    if (now >= byLds(0) || limit() == Limit::Attribute ||
        (demand_.sgprsAreFixed && bySgprs(FixedSgprs) == now))
      return {};
    std::vector<std::string> cuts;
    const std::uint64_t vgprs = cut(demand_.vgprs, &Budget::byVgprs, "VGPR", cuts);
    const std::uint64_t sgprs = cut(demand_.sgprs, &Budget::bySgprs, "SGPR", cuts);
    const std::uint64_t blocks = (demand_.lds + block - 1) / block;
    const auto byBlocks = [&](std::uint64_t count) { return byLds(count * block); };
    const std::uint64_t lds =
        (byBlocks(blocks) > now ? blocks : largestBetter(blocks, now, byBlocks)) * block;
    if (lds < demand_.lds)
      cuts.push_back(fewerBytes(demand_.lds - ldsLeft.emplace(lds)));
    return concat(join(cuts, ", and "), cuts.size() > 1 ? "," : "", " gives ",
                  counted(std::min({byVgprs(vgprs), bySgprs(sgprs), byLds(lds)}), "wave"));
  }

  std::vector<Occupancy::Resource> resources() const {
    const auto limits = [&](unsigned room) { return room == waves() && room < mostWaves(gpu_); };
    const auto ofRegisters = [&](Limit kind, const Registers& registers, WavesWith wavesWith) {
      const auto [used, allocated, isDeclared] = registers;
      return Occupancy::Resource{
          kind, allocated, (this->*wavesWith)(allocated),
          limits((this->*wavesWith)(isDeclared ? allocated : std::min(used, allocated)))};
    };
    std::vector all{ofRegisters(Limit::Vgprs, demand_.vgprs, &Budget::byVgprs),
                    ofRegisters(Limit::Sgprs, demand_.sgprs, &Budget::bySgprs)};
    if (const unsigned room = byLds(demand_.lds); demand_.lds > 0)
      all.push_back({Limit::Lds, demand_.lds, room, limits(room) && room < byLds(0)});
    if (byLds(0) < mostWaves(gpu_))
      all.push_back({Limit::WorkgroupSize, demand_.largestGroup, byLds(0), limits(byLds(0))});
    return all;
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
  using WavesWith = unsigned (Budget::*)(std::uint64_t) const;

  static std::string fewer(std::uint64_t count, std::string_view noun) {
    return concat(count, " fewer ", noun, count == 1 ? "" : "s");
  }
  static std::string fewerBytes(std::uint64_t count) {
    return concat("using ", fewer(count, "byte"), " of LDS");
  }

  /// Adds what one more wave takes of these registers to `cuts`, and gives how many a wave then has.
  std::uint64_t cut(const Registers& registers, WavesWith wavesWith, std::string_view noun,
                    std::vector<std::string>& cuts) const {
    const auto [used, allocated, isDeclared] = registers;
    const auto with = [&](std::uint64_t count) { return (this->*wavesWith)(count); };
    if (with(allocated) > waves())
      return allocated;
    const std::uint64_t most = largestBetter(allocated, waves(), with);
    if (used <= most && !isDeclared)
      return used;
    if (used <= most)
      cuts.push_back(concat("declaring ", fewer(allocated - most, noun), " (it uses ", used, ')'));
    else if (!isDeclared || used == allocated)
      cuts.push_back(concat(isDeclared ? "using and declaring " : "using ", fewer(used - most, noun)));
    else
      cuts.push_back(
          concat("using ", fewer(used - most, noun), " and declaring ", allocated - most, " fewer"));
    return most;
  }

  const Gpu& gpu_;
  Demand demand_;
};

} // namespace

std::optional<Occupancy> occupancyUnder(const Function& function, const LaunchDemand& launch) {
  if (!function.isEntryPoint() || !countsOf(function).vgprs || whyNoLaunch(function))
    return std::nullopt;
  const Gpu& gpu = function.gpu->hasWave32 ? variantOf(*function.gpu, function.waveSize, isInCuMode(function))
                                           : *function.gpu;
  const Demand demand = demandOf(function, launch);
  const Budget budget(gpu, demand);
  const bool isUpperBound = function.compiled
                                ? stackOf(function).has(Unbounded::Reason::UnreadCode)
                                : function.declared.descriptorIsBroken ||
                                      (countsOf(function).isLowerBound && !demand.vgprs.isDeclared);
  Occupancy occupancy{budget.waves(),     mostWaves(gpu),
                      budget.limit(),     {},
                      budget.vgprSteps(), isUpperBound || launch.ldsIsLowerBound};
  occupancy.nextStep = budget.nextStep(occupancy.ldsOfNextStep);
  occupancy.resources = budget.resources();
  // The code generator also knows the smallest workgroup and "amdgpu-waves-per-eu", which no descriptor
  // states. It does not know the launch, which can only leave fewer waves.
  const unsigned compiled =
      function.compiled ? function.compiled->occupancy.value_or(occupancy.waves) : occupancy.waves;
  const bool launchAddsDemand = launch.workItems || launch.lds > ldsSizeOf(function).value_or(0);
  if (compiled < occupancy.waves || (compiled > occupancy.waves && !launchAddsDemand)) {
    occupancy.waves = compiled;
    occupancy.limit = occupancy.waves == occupancy.mostWaves ? Limit::Hardware : Limit::Attribute;
    occupancy.nextStep.clear();
    occupancy.ldsOfNextStep.reset();
    for (Occupancy::Resource& resource : occupancy.resources)
      resource.isLimiting = false;
  }
  return occupancy;
}

bool isInCuMode(const Function& function) {
  const Setting* descriptor = function.declared.descriptor ? &function.declared.descriptor->root : nullptr;
  const std::optional<std::int64_t> stated = numberOf(descriptor, ".amdhsa_workgroup_processor_mode");
  return stated ? *stated == 0 : function.gpu->has("cumode");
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

// How many waves a function's registers and LDS leave room for.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

struct Occupancy {
  enum class Limit : std::uint8_t { Hardware, Vgprs, Sgprs, Lds, WorkgroupSize, Attribute };

  /// One of the things that waves compete for.
  struct Resource {
    Limit kind = Limit::Vgprs;
    /// Registers for a wave; bytes of LDS or work-items for a workgroup.
    std::uint64_t amount = 0;
    /// How many waves it alone has room for.
    unsigned waves = 0;
    /// It has to shrink before another wave fits.
    bool isLimiting = false;
  };

  /// Waves per SIMD.
  unsigned waves = 0;
  unsigned mostWaves = 0;
  Limit limit = Limit::Hardware;
  /// "using 4 fewer VGPRs gives 5 waves"; empty where nothing would help.
  std::string nextStep;
  /// For each number of waves that VGPRs can limit a function to, the most VGPRs that still allow it.
  std::vector<std::pair<unsigned, unsigned>> vgprSteps;
  /// Some of what it takes is unknown, so there may be fewer waves.
  bool isUpperBound = false;
  /// LDS only where some is used, and the workgroup only where its size costs waves.
  std::vector<Resource> resources;
  /// The LDS that `nextStep` leaves a workgroup, if it asks for less.
  std::optional<std::uint64_t> ldsOfNextStep;
};

/// What a launch asks for. occupancyOf() in workgroup/figures.h works it out.
struct LaunchDemand {
  /// All the LDS of a workgroup, in bytes.
  std::uint64_t lds = 0;
  bool ldsIsLowerBound = false;
  /// Where the user states the workgroup.
  std::optional<unsigned> workItems;
};

/// For an entry point whose registers are counted.
std::optional<Occupancy> occupancyUnder(const Function& function, const LaunchDemand& launch);
/// Its workgroups stay on one compute unit of a workgroup processor.
bool isInCuMode(const Function& function);
/// In bytes, where the file says.
std::optional<std::uint64_t> ldsSizeOf(const Function& function);

} // namespace wavelens

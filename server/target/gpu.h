// Facts about one GPU with one set of features, read from LLVM's subtarget tables. Code that differs between
// GPUs asks for a capability by its name here. It compares generations only where the manuals themselves go
// by generation, as for the fields of a descriptor.
#pragma once

#include "target/target.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace llvm {
class MCSubtargetInfo;
class Target;
} // namespace llvm

namespace wavelens {

/// `Unknown` is newer than all that we have rules for.
enum class Generation : std::uint8_t {
  Gfx6 = 60,
  Gfx7 = 70,
  Gfx8 = 80,
  Gfx9 = 90,
  Gfx10 = 100,
  Gfx11 = 110,
  Gfx12 = 120,
  Gfx125 = 125,
  Unknown = 255
};
/// The compute GPUs among GFX9: gfx908, gfx90a, gfx942 and gfx950.
enum class Cdna : std::uint8_t { None, Cdna1, Cdna2, Cdna3, Cdna4 };

class Gpu {
public:
  /// Lives as long as the process. `target` names a GPU and features that LLVM knows.
  static const Gpu& of(const Target& target);
  /// Every GPU that LLVM knows by a `gfx` name, oldest first.
  static const std::vector<std::string>& names();
  /// Also true of other names for them, such as "tonga".
  static bool isKnown(std::string_view cpu);
  static bool isKnownFeature(std::string_view feature);

  /// By LLVM's name, such as "gfx90a-insts". It searches a table, so ask outside of loops.
  bool has(std::string_view feature) const;
  const llvm::MCSubtargetInfo& subtarget() const { return *subtarget_; }

  bool isAtLeast(Generation oldest) const { return generation >= oldest; }

  /// The `gfx` name.
  std::string name;
  /// The triple, GPU and features that it was made from.
  Target target;
  Generation generation = Generation::Gfx6;
  Cdna cdna = Cdna::None;
  /// The default for this GPU and these features; a function may state another.
  unsigned waveSize = 64;
  /// The hardware sets up scratch: gfx942, gfx950 and GFX11 on.
  bool architectedScratch = false;
  /// Workgroup ids arrive in TTMP registers.
  bool architectedSgprs = false;
  /// The work-item ids share v0.
  bool packedWorkItemIds = false;
  bool hasAgprs = false;
  /// VGPRs and AGPRs share one file.
  bool unifiedVgprFile = false;
  /// s_set_vgpr_msb reaches VGPRs past v255.
  bool hasVgprBanks = false;
  /// A wave gets the SGPRs that it declares. Otherwise every wave gets all.
  bool allocatesSgprs = false;
  bool hasWave32 = false;
  bool hasWave64 = false;
  /// Two compute units may share a workgroup, unless it is in CU mode.
  bool hasWorkgroupProcessors = false;
  bool hasFlatInstructions = false;
  bool hasGlobalInstructions = false;
  /// Scratch goes through scratch_* instructions, and there is no SRSRC.
  bool usesFlatScratch = false;
  bool mayUseXnack = false;
  /// The immediate offset of a scalar load counts words, not bytes.
  bool scalarOffsetsAreWords = false;
  /// The hull and geometry stages are merged with the ones before them.
  bool mergesStages = false;
  bool hasChainCalls = false;
  bool hasClauses = false;
  /// Stores have a counter of their own.
  bool hasStoreCounter = false;
  /// So has each kind of load, with its own wait instruction.
  bool hasSplitCounters = false;
  /// s_barrier first waits for all counters.
  bool waitsAtBarriers = false;
  /// The most wait states that one s_nop gives.
  unsigned longestNop = 0;

private:
  const llvm::MCSubtargetInfo* subtarget_ = nullptr;
};

/// LLVM's AMDGPU target with its MC layer, assembler and disassembler registered.
const llvm::Target& amdgpuTarget();

} // namespace wavelens

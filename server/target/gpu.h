// Facts about one GPU with one set of features, read from LLVM's subtarget tables.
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

  /// The `gfx` name.
  std::string name;
  /// 6 for GFX6, and so on; gfx90a is 9.0.10.
  unsigned major = 0;
  unsigned minor = 0;
  unsigned stepping = 0;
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

private:
  const llvm::MCSubtargetInfo* subtarget_ = nullptr;
};

/// LLVM's AMDGPU target with its MC layer, assembler and disassembler registered.
const llvm::Target& amdgpuTarget();

} // namespace wavelens

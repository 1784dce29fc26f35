// Which GPUs have which mnemonics, as LLVM's assembler answered at build time.
#pragma once

#include "reference/instruction_table.h"
#include "target/gpu.h"

namespace wavelens {

/// Oldest first. Aliases and suffixes such as `_e64` count, in either case. Empty if no GPU has it.
std::vector<std::string> gpusWithMnemonic(std::string_view mnemonic);
/// The mnemonics of this GPU that are a slip or two away, best first, with the suffix of `misspelt` kept.
std::vector<std::string> similarMnemonics(std::string_view misspelt, const Gpu& gpu);
/// Whole generations by their names: "gfx90a, gfx942 and GFX10 to GFX12". Generic GPUs are left out.
std::string summariseGpus(const std::vector<std::string>& gpus);

namespace table {

struct Spelt {
  const Mnemonic* mnemonic = nullptr;
  /// An index into Suffixes.
  std::size_t suffix = 0;

  GpuSet gpus() const { return mnemonic ? mnemonic->gpus[suffix] : 0; }
};

Spelt lookUp(std::string_view mnemonic);
/// All GPUs for null.
GpuSet setOf(const Gpu* gpu);

} // namespace table
} // namespace wavelens

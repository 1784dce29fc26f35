// How many registers each function needs.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

enum class RegisterFile : std::uint8_t { Sgprs, Vgprs, Agprs };

/// The highest register of each file that something uses.
struct HighestRegisters {
  struct Use {
    /// Its number plus one; 0 for none.
    unsigned count = 0;
    InstructionId instruction = NoInstruction;
  };

  std::array<Use, 3> uses;
  bool vcc = false;
  bool flatScratch = false;
  bool isLowerBound = false;

  const Use& operator[](RegisterFile file) const { return uses[static_cast<std::size_t>(file)]; }
};

struct RegisterCounts {
  /// What the declared counts must cover: what it and its non-chain callees write, and what an entry
  /// point reads.
  HighestRegisters needed;
  /// By the registers written, here and in callees, and those preloaded. `sgprs` includes `extraSgprs`.
  std::optional<unsigned> vgprs;
  std::optional<unsigned> agprs;
  std::optional<unsigned> sgprs;
  /// For VCC, flat scratch and XNACK.
  unsigned extraSgprs = 0;
  /// A callee is unknown, or registers are indexed, or some code could not be read.
  bool isLowerBound = false;
  /// LLVM 22 counts reads too: its counts, where they differ.
  std::optional<unsigned> llvmVgprs;
  std::optional<unsigned> llvmAgprs;
  std::optional<unsigned> llvmSgprs;
};

const RegisterCounts& countsOf(const Function& function);

/// What an `.amdhsa_kernel` adds to its count for VCC, FLAT_SCRATCH and XNACK_MASK. Other notations count
/// them in.
unsigned reservedSgprs(const Function& function);

/// Dynamic-VGPR mode, in which a wave asks for VGPRs in blocks of this size as it goes; else 0.
unsigned dynamicVgprBlock(const Function& function);

} // namespace wavelens

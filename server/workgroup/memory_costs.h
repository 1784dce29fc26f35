// What an access costs, from the addresses of its lanes: the banks of LDS that they meet on, and the cache
// lines that they touch.
#pragma once

#include "isa/banks.h"
#include "workgroup/workgroup.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavelens::workgroup {

struct BankUse {
  BankRule rule;
  /// The most different words that one bank must serve within one group of lanes, in any wave. 1 is no
  /// conflict.
  unsigned ways = 1;
  /// How many turns the banks take for the whole instruction in the worst wave, each serving one word a bank;
  /// and how many they would take without conflicts. A misaligned access takes a turn for each lane.
  unsigned passes = 0;
  unsigned fewestPasses = 0;
  /// Where `ways` is reached.
  const Pattern* worst = nullptr;
  std::uint64_t worstGroup = 0;
  /// If some lane's address is surely no multiple of what the access should be aligned to: that alignment.
  std::optional<unsigned> missedAlignment;
};

/// Nothing if it is no access to LDS that the kernel reaches, or if its addresses are not known.
std::optional<BankUse> bankUseOf(const Function& kernel, InstructionId id);

/// The ways of an access if each address were moved to `moved(address)`.
unsigned waysAfter(const Patterns& patterns, const BankRule& rule,
                   llvm::function_ref<std::int64_t(std::int64_t)> moved);

/// In the worst wave. An unknown base is taken to start a line.
struct LineUse {
  unsigned lines = 0;
  /// That as many different bytes could fit in.
  unsigned fewest = 0;
  unsigned lineBytes = 0;

  /// One more line is no waste: any run of bytes may straddle two.
  bool isScattered() const { return lines > fewest + 1; }
};

/// For a global, flat or buffer access; nothing if its addresses are not known. The first call for a kernel
/// runs its workgroup once more.
std::optional<LineUse> lineUseOf(const Function& kernel, InstructionId id);

} // namespace wavelens::workgroup

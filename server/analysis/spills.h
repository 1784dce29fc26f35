// Where a function puts values aside because its registers do not suffice, and fetches them back. Registers
// that a function only saves for its caller are not spills.
#pragma once

#include "analysis/analysis.h"
#include "flow/graph.h"

namespace wavelens {

enum class SpillKind : std::uint8_t {
  /// From VGPRs or AGPRs to scratch.
  Vgpr,
  /// From an SGPR to a lane of a VGPR.
  Sgpr,
  /// From a VGPR to an AGPR that nothing computes with.
  Agpr,
};
constexpr std::array SpillKinds{SpillKind::Vgpr, SpillKind::Sgpr, SpillKind::Agpr};

/// One instruction that spills or reloads.
struct SpillMove {
  InstructionId instruction = NoInstruction;
  SpillKind kind = SpillKind::Vgpr;
  bool isReload = false;
  /// Those that are spilled or reloaded.
  RegRange registers;
  /// Numbers the place of the first of them, among those of its kind; the others follow it.
  std::uint32_t slot = 0;
  /// The head of the innermost loop around it, in graphOf(function), or NoBlock.
  BlockIndex loop = NoBlock;
};

/// In 32-bit registers, as the compiler's metadata counts: a store of v[0:3] is four spills.
struct SpillCounts {
  unsigned spills = 0;
  unsigned reloads = 0;
  unsigned spillsInLoops = 0;
  unsigned reloadsInLoops = 0;

  bool operator==(const SpillCounts&) const = default;
};

struct Spills {
  /// In the order of the code.
  std::vector<SpillMove> moves;
  std::array<SpillCounts, SpillKinds.size()> byKind;
  SpillCounts total;
  /// Some may be a local variable's accesses, which neither comments nor metadata rule out; or some code
  /// could not be read.
  bool isEstimate = false;

  const SpillCounts& of(SpillKind kind) const { return byKind[static_cast<std::size_t>(kind)]; }
  /// Null for any other instruction.
  const SpillMove* at(InstructionId id) const;
};

const Spills& spillsOf(const Function& function);

/// "VGPRs to scratch: 12 spills and 20 reloads, of which 4 and 8 in loops". Empty if there are none.
std::string describeSpills(const Spills& spills, SpillKind kind);

} // namespace wavelens

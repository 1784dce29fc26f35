#include "isa/banks.h"

#include "isa/opcodes.h"
#include "target/gpu.h"
#include "text/strings.h"

#include <bit>

namespace wavelens {
namespace {

using enum BankRule::Evidence;

/// The groups among lanes 0 to 31. Lanes 32 to 63 repeat them.
using Groups = std::array<std::uint32_t, 4>;
/// Lanes 0-3 with 20-23, 4-7 with 16-19, and so on.
constexpr Groups CrossedEights{0x00F0000F, 0x000F00F0, 0xF0000F00, 0x0F00F000};
/// Lanes 0-3, 12-15 and 20-27; and the others.
constexpr Groups CrossedSixteens{0x0FF0F00F, 0xF00F0FF0};

struct Row {
  std::string_view gpu;
  bool writes;
  unsigned bytes;
  unsigned banks;
  BankRule::Evidence evidence;
  /// None where a group is as many lanes in a row as fill the banks once.
  Groups groups{};
};

constexpr bool Read = false, Write = true;

// clang-format off
constexpr Row Rows[]{
    {"gfx90a",  Read,  4,  32, Stated},
    {"gfx942",  Read,  4,  32, Measured},
    {"gfx942",  Read,  8,  32, Measured},
    {"gfx942",  Read,  16, 32, Measured, CrossedEights},
    {"gfx942",  Write, 16, 32, Stated},
    {"gfx950",  Read,  4,  64, Disputed},
    {"gfx950",  Read,  8,  64, Measured},
    {"gfx950",  Read,  12, 32, Measured, CrossedEights},
    {"gfx950",  Read,  16, 64, Measured, CrossedSixteens},
    {"gfx950",  Write, 8,  32, Measured},
    {"gfx1100", Read,  4,  32, Measured},
    {"gfx1100", Read,  8,  32, Measured},
    {"gfx1100", Read,  16, 32, Measured, CrossedEights},
    {"gfx1201", Read,  4,  32, Measured},
    {"gfx1201", Read,  8,  32, Measured},
    {"gfx1201", Read,  16, 32, Measured},
};
// clang-format on

/// The GPU whose rules are assumed where this one has none.
std::string_view nearestMeasured(const Gpu& gpu) {
  if (gpu.cdna == Cdna::Cdna4)
    return "gfx950";
  return gpu.isAtLeast(Generation::Gfx12)   ? "gfx1201"
         : gpu.isAtLeast(Generation::Gfx10) ? "gfx1100"
                                            : "gfx942";
}

} // namespace

BankRule bankRuleOf(const Gpu& gpu, unsigned waveSize, const OpcodeInfo& info, unsigned bytes) {
  const Memory& memory = info.memory;
  const bool writes = memory.readsData != memory.loadsToLds;
  const unsigned width = std::max(std::bit_ceil(bytes), BankBytes);
  const auto find = [&](std::string_view name, unsigned size) {
    return std::ranges::find_if(
        Rows, [&](const Row& row) { return row.gpu == name && row.writes == writes && row.bytes == size; });
  };
  const Row* row = find(gpu.name, bytes);
  const bool isPlain = memory.space == Space::Lds && memory.pairStride == 0 && !memory.isAtomic &&
                       !contains(info.mnemonic, "_tr") && !(gpu.hasWave32 && waveSize == 64);
  BankRule rule{.evidence = row != std::end(Rows) && isPlain ? row->evidence : Assumed};
  if (row == std::end(Rows))
    row = find(nearestMeasured(gpu), width);
  const Groups groups = row != std::end(Rows) ? row->groups : Groups{};
  rule.banks = gpu.has("ldsbankcount16") ? 16 : row != std::end(Rows) ? row->banks : 32;
  for (unsigned half = 0; half < waveSize; half += 32)
    for (const std::uint64_t group : groups)
      if (group != 0)
        rule.groups.push_back(group << half);
  const unsigned lanes = std::min(rule.banks * BankBytes / width, waveSize);
  for (unsigned first = 0; groups[0] == 0 && first < waveSize; first += lanes)
    rule.groups.push_back(~std::uint64_t{0} >> (64 - lanes) << first);
  return rule;
}

unsigned cacheLineOf(const Gpu& gpu) {
  return gpu.cdna >= Cdna::Cdna3 || gpu.isAtLeast(Generation::Gfx10) ? 128 : 64;
}

} // namespace wavelens

#include "workgroup/lane_moves.h"

namespace wavelens::workgroup {
namespace {

constexpr unsigned RowSize = 16, WaveSize = 64;

unsigned quadSource(unsigned selectors, unsigned lane) {
  return (lane & ~3U) | (selectors >> lane % 4 * 2 & 3);
}

} // namespace

std::optional<unsigned> dppSource(unsigned control, unsigned lane) {
  const unsigned row = lane - lane % RowSize, place = lane % RowSize, amount = control % RowSize;
  const auto onlyIf = [](bool exists, unsigned source) {
    return exists ? std::optional(source) : std::nullopt;
  };
  if (control < 0x100)
    return quadSource(control, lane);
  // clang-format off
  switch (control >= 0x130 && control < 0x150 ? control : control - amount) {
  case 0x100: return onlyIf(place + amount < RowSize, lane + amount);    // row_shl
  case 0x110: return onlyIf(place >= amount, lane - amount);             // row_shr
  case 0x120: return row + (place - amount) % RowSize;                   // row_ror
  case 0x130: return onlyIf(lane + 1 < WaveSize, lane + 1);              // wave_shl
  case 0x134: return (lane + 1) % WaveSize;                              // wave_rol
  case 0x138: return onlyIf(lane > 0, lane - 1);                         // wave_shr
  case 0x13C: return (lane - 1) % WaveSize;                              // wave_ror
  case 0x140: return lane ^ 15;                                          // row_mirror
  case 0x141: return lane ^ 7;                                           // row_half_mirror
  case 0x142: return onlyIf(row > 0, row - 1);                           // row_bcast:15
  case 0x143: return onlyIf(lane >= 32, 31);                             // row_bcast:31
  case 0x150: return row + amount;                                       // row_share, row_newbcast
  case 0x160: return lane ^ amount;                                      // row_xmask
  default: return std::nullopt;
  }
  // clang-format on
}

unsigned dpp8Source(std::uint32_t selectors, unsigned lane) {
  return (lane & ~7U) | (selectors >> lane % 8 * 3 & 7);
}

std::optional<unsigned> swizzleSource(unsigned pattern, unsigned lane) {
  constexpr unsigned QuadMode = 0x8000, OtherModes = 0xC000;
  if (pattern >= OtherModes)
    return std::nullopt;
  if (pattern >= QuadMode)
    return quadSource(pattern, lane);
  // Three masks of five bits: and, or, xor.
  return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

unsigned permutedSource(Permutation permutation, std::uint64_t selectors, unsigned lane) {
  if (permutation == Permutation::SwapHalves)
    return lane ^ 32;
  const unsigned row = (lane - lane % RowSize) ^ (permutation == Permutation::AcrossRows ? RowSize : 0);
  return row + (selectors >> lane % RowSize * 4 & 15);
}

} // namespace wavelens::workgroup

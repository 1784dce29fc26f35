// The addresses of one instruction's lanes, each time that any wave ran it. Most instructions have one
// pattern, which waves and trips only move about.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace wavelens::workgroup {

struct Term;

struct Pattern {
  /// A bit for each lane that takes part.
  std::uint64_t lanes = 0;
  /// From the address of the lowest of those lanes.
  std::array<std::int32_t, 64> offsets{};
  /// The addresses that this lane had, in order.
  std::vector<std::int32_t> origins;
  /// The first wave that had it, and its origin there.
  unsigned wave = 0;
  std::int32_t firstOrigin = 0;
  /// An unknown value is added to some origins, and this many of its low bits are 0.
  bool isRelative = false;
  unsigned zeros = 32;
};

struct Patterns {
  /// Notes that these lanes of a wave touch `address + offset`.
  void add(const Term& address, std::uint64_t lanes, std::int32_t offset, unsigned wave);

  std::vector<Pattern> all;
  /// What one lane touches, in bytes.
  unsigned size = 0;
  /// Some time that it ran, the lanes' addresses were not known; and an argument or memory went into them.
  bool areUnknown = false;
  bool dependOnInput = false;
  /// There were more origins than are kept.
  bool lackOrigins = false;
};

} // namespace wavelens::workgroup

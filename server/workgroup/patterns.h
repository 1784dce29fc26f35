// The addresses of one instruction's lanes, each time that any wave ran it. Most instructions have one
// pattern, which waves and trips only move about.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>
#include <memory>

namespace wavelens::workgroup {

struct Term;

struct LaneShape {
  /// A bit for each lane that takes part.
  std::uint64_t lanes = 0;
  /// From the address of the lowest of those lanes.
  std::array<std::int32_t, 64> offsets{};
};

struct Pattern {
  std::shared_ptr<const LaneShape> shape;
  /// The addresses that its lowest lane had, in order.
  llvm::SmallVector<std::int32_t, 4> origins;
  /// Its origin in the first wave that had it, and that wave.
  std::int32_t firstOrigin = 0;
  std::uint8_t wave = 0;
  /// An unknown value is added to some origins, and this many of its low bits are 0.
  bool isRelative = false;
  std::uint8_t zeros = 32;
};

struct Patterns {
  /// `shape` is null if not every lane's `address` is known. Equal shapes must be one object.
  void add(const std::shared_ptr<const LaneShape>& shape, std::int32_t origin, const Term& address,
           unsigned wave);

  llvm::SmallVector<Pattern, 1> all;
  /// What one lane touches, in bytes.
  unsigned size = 0;
  /// Some time that it ran, the lanes' addresses were not known; and an argument or memory went into them.
  bool areUnknown = false;
  bool dependOnInput = false;
  /// There were more origins than are kept.
  bool lackOrigins = false;
};

} // namespace wavelens::workgroup

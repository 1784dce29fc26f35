// The bytes that one wave's run of one memory instruction touches. Loops, and code that is unrolled, touch
// the same bytes again and again, so each set of them is worked out once and then shared.
#pragma once

#include "workgroup/term.h"
#include "workgroup/workgroup.h"

#include <llvm/ADT/DenseMap.h>

#include <memory>

namespace wavelens::workgroup {

/// Code turns an access off by giving it an address far beyond any LDS.
constexpr std::int64_t LargestLds = 320 << 10;

struct Footprint {
  struct Span {
    Bytes bytes;
    /// The lowest lane that touches them, and which of the instruction's two accesses it is.
    std::uint8_t lane = 0;
    std::uint8_t part = 0;
  };

  /// In the order of their starts.
  std::vector<Span> spans;
  /// From the lowest byte to the highest, and how many bytes the spans have.
  Bytes extent;
  std::uint64_t size = 0;
  /// Equal only for equal spans.
  std::uint64_t identity = 0;
  /// For LDS, if every lane's address is known: how the lanes lie, and the lowest one's address less its
  /// offset.
  std::shared_ptr<const LaneShape> shape;
  std::int32_t origin = 0;
};

using FootprintRef = std::shared_ptr<const Footprint>;

class Footprints {
public:
  /// With `keepsLanes`, spans that touch are not joined, since it matters which lane has which.
  explicit Footprints(bool keepsLanes) : keepsLanes_(keepsLanes) {}

  /// Each of the lanes touches `size` bytes at its address plus each offset. Those whose address is not known
  /// are left out.
  const FootprintRef& of(const Term& address, LaneMask lanes, std::span<const std::int64_t> offsets,
                         unsigned size, bool isLds);
  /// Equal shapes are one object. Null unless the address of each of the lanes is known.
  std::shared_ptr<const LaneShape> shapeOf(const Term& address, LaneMask lanes);

private:
  bool keepsLanes_;
  llvm::DenseMap<std::uint64_t, FootprintRef> known_;
  llvm::DenseMap<std::uint64_t, std::shared_ptr<const LaneShape>> shapes_;
};

} // namespace wavelens::workgroup

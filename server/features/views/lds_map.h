// The bytes of LDS that a stretch between barriers touches, made small enough to draw.
#pragma once

#include "workgroup/workgroup.h"

namespace wavelens {

struct LdsCoverage {
  /// How many bytes are touched.
  std::uint64_t bytes = 0;
  /// In order. Where there were too many, the narrowest gaps are closed.
  std::vector<workgroup::Bytes> ranges;
};

/// `ranges` are in order and apart from each other. `most` is at least 1.
LdsCoverage coverageOf(const std::vector<workgroup::Bytes>& ranges, std::size_t most);

} // namespace wavelens

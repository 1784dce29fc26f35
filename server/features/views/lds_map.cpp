#include "features/views/lds_map.h"

#include <algorithm>

namespace wavelens {

LdsCoverage coverageOf(const std::vector<workgroup::Bytes>& ranges, std::size_t most) {
  std::vector<std::int64_t> gaps;
  for (std::size_t i = 1; i < ranges.size(); ++i)
    gaps.push_back(ranges[i].begin - ranges[i - 1].end);
  std::ranges::sort(gaps, std::greater());
  // Gaps of one width are closed together, so that a regular pattern stays regular.
  const std::int64_t widestClosed = ranges.size() > most ? gaps[most - 1] : 0;
  LdsCoverage coverage;
  for (const workgroup::Bytes range : ranges) {
    coverage.bytes += range.end - range.begin;
    if (coverage.ranges.empty() || range.begin - coverage.ranges.back().end > widestClosed)
      coverage.ranges.push_back(range);
    else
      coverage.ranges.back().end = range.end;
  }
  return coverage;
}

} // namespace wavelens

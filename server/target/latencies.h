// The latencies that an estimate of cycles assumes, and what the user calls each.
#pragma once

#include <string_view>

namespace wavelens {

/// In cycles.
struct Latencies {
  /// From when the vector cache has taken a global, buffer or scratch access to when it is complete.
  unsigned memory = 0;
  /// The same, from when the banks have served an access to LDS.
  unsigned lds = 0;
  /// Of a scalar load.
  unsigned scalar = 0;
  /// How long a wave stays at a barrier.
  unsigned barrier = 0;
};

struct LatencyName {
  std::string_view name;
  unsigned Latencies::* value;
};

inline constexpr LatencyName LatencyNames[] = {{"memory", &Latencies::memory},
                                               {"lds", &Latencies::lds},
                                               {"scalar", &Latencies::scalar},
                                               {"barrier", &Latencies::barrier}};

} // namespace wavelens

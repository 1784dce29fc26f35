#include "workgroup/patterns.h"

#include "workgroup/term.h"

#include <algorithm>

namespace wavelens::workgroup {
namespace {

constexpr std::size_t MostPatterns = 128;
constexpr std::size_t MostOrigins = 256;

} // namespace

void Patterns::add(const std::shared_ptr<const LaneShape>& shape, std::int32_t origin, const Term& address,
                   unsigned wave) {
  if (shape && shape->lanes == 0)
    return;
  auto* same = std::ranges::find(all, shape, &Pattern::shape);
  if (!shape || (same == all.end() && all.size() == MostPatterns)) {
    areUnknown = true;
    dependOnInput |= !shape && address.isFromInput;
    return;
  }
  if (same == all.end())
    same = all.insert(same, {.shape = shape, .firstOrigin = origin, .wave = static_cast<std::uint8_t>(wave)});
  same->isRelative |= address.symbol != 0;
  same->zeros = std::min(same->zeros, address.zeros);
  auto* const place = std::ranges::lower_bound(same->origins, origin);
  if (place != same->origins.end() && *place == origin)
    return;
  if (same->origins.size() < MostOrigins)
    same->origins.insert(place, origin);
  else
    lackOrigins = true;
}

} // namespace wavelens::workgroup

#include "workgroup/patterns.h"

#include "workgroup/term.h"

#include <algorithm>

namespace wavelens::workgroup {
namespace {

constexpr std::size_t MostPatterns = 128;
constexpr std::size_t MostOrigins = 256;

} // namespace

void Patterns::add(const Term& address, std::uint64_t lanes, std::int32_t offset, unsigned wave) {
  if (lanes == 0)
    return;
  if (!address.is(Term::Kind::Sum) || (lanes & ~address.known()) != 0) {
    areUnknown = true;
    dependOnInput |= address.isFromInput;
    return;
  }
  const std::uint32_t first = address.at(std::countr_zero(lanes));
  const auto origin = static_cast<std::int32_t>(first + offset);
  Pattern fresh{.lanes = lanes, .wave = wave, .firstOrigin = origin};
  forEachLane(lanes, [&](unsigned lane) { fresh.offsets[lane] = address.at(lane) - first; });
  auto same = std::ranges::find_if(
      all, [&](const Pattern& other) { return other.lanes == lanes && other.offsets == fresh.offsets; });
  if (same == all.end() && all.size() == MostPatterns) {
    areUnknown = true;
    return;
  }
  if (same == all.end())
    same = all.insert(same, std::move(fresh));
  same->isRelative |= address.symbol != 0;
  same->zeros = std::min<unsigned>(same->zeros, address.zeros);
  const auto place = std::ranges::lower_bound(same->origins, origin);
  if (place != same->origins.end() && *place == origin)
    return;
  if (same->origins.size() < MostOrigins)
    same->origins.insert(place, origin);
  else
    lackOrigins = true;
}

} // namespace wavelens::workgroup

#include "workgroup/footprint.h"

#include <llvm/Support/xxhash.h>

namespace wavelens::workgroup {
namespace {

/// Code that never touches the same bytes twice must not fill the memory.
constexpr unsigned MostKept = 1 << 14;

void finish(Footprint& footprint, bool joins) {
  std::vector<Footprint::Span>& spans = footprint.spans;
  const auto order = [](const Footprint::Span& span) {
    return std::tuple(span.bytes.begin, span.part, span.lane);
  };
  if (!std::ranges::is_sorted(spans, {}, order))
    std::ranges::sort(spans, {}, order);
  Bytes& extent = footprint.extent = spans.empty() ? Bytes{} : spans.front().bytes;
  std::size_t kept = 0;
  for (const Footprint::Span span : spans) {
    extent.end = std::max(extent.end, span.bytes.end);
    if (joins && kept > 0 && span.bytes.begin <= spans[kept - 1].bytes.end)
      spans[kept - 1].bytes.end = extent.end;
    else
      spans[kept++] = span;
  }
  spans.resize(kept);
  spans.shrink_to_fit();
  for (const Footprint::Span& span : spans)
    footprint.size += span.bytes.end - span.bytes.begin;
}

} // namespace

const FootprintRef& Footprints::of(const Term& address, LaneMask lanes, std::span<const std::int64_t> offsets,
                                   unsigned size, bool isLds) {
  const bool isSum = address.is(Term::Kind::Sum), isRelative = address.symbol != 0;
  std::uint64_t key =
      mix(mix(address.lanes ? address.lanes->identity() : address.number, lanes),
          std::uint64_t{size} << 4 | isSum << 3 | address.isPerWave << 2 | isRelative << 1 | isLds);
  for (const std::int64_t offset : offsets)
    key = mix(key, offset);
  if (known_.size() == MostKept)
    known_.clear();
  FootprintRef& kept = known_[asKey(key)];
  if (kept)
    return kept;

  Footprint made{.identity = key};
  const LaneMask known = isSum ? address.known() & lanes : 0;
  LaneMask isOff = 0;
  made.spans.reserve(std::popcount(known) * offsets.size());
  for (std::size_t part = 0; part < offsets.size(); ++part)
    forEachLane(known, [&](unsigned lane) {
      const std::int64_t begin = static_cast<std::int32_t>(address.at(lane) + offsets[part]);
      if (!isRelative && !(isLds && begin >= 0 && begin < LargestLds))
        isOff |= LaneMask{1} << lane;
      else if (!address.isPerWave)
        made.spans.push_back(
            {{begin, begin + size}, static_cast<std::uint8_t>(lane), static_cast<std::uint8_t>(part)});
    });
  finish(made, !keepsLanes_);
  made.shape = isLds ? shapeOf(address, lanes & ~isOff) : nullptr;
  if (made.shape && made.shape->lanes != 0)
    made.origin = address.at(std::countr_zero(made.shape->lanes));
  return kept = std::make_shared<const Footprint>(std::move(made));
}

std::shared_ptr<const LaneShape> Footprints::shapeOf(const Term& address, LaneMask lanes) {
  if (lanes != 0 && (!address.is(Term::Kind::Sum) || (lanes & ~address.known()) != 0))
    return nullptr;
  LaneShape shape{lanes};
  forEachLane(lanes, [&](unsigned lane) {
    shape.offsets[lane] = address.at(lane) - address.at(std::countr_zero(lanes));
  });
  std::shared_ptr<const LaneShape>& kept =
      shapes_[asKey(llvm::xxh3_64bits({reinterpret_cast<const std::uint8_t*>(&shape), sizeof shape}))];
  if (!kept)
    kept = std::make_shared<const LaneShape>(shape);
  return kept;
}

} // namespace wavelens::workgroup

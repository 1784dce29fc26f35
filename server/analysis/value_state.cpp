#include "analysis/value_state.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace wavelens {
namespace {

using Kind = Value::Kind;

constexpr std::size_t LargestCodeSet = 64;
/// Every point keeps a copy of the lanes that changed, so their number is bounded. A kernel that clears
/// hundreds of accumulators would otherwise fill it with zeros.
constexpr std::size_t MostVectorConstants = 48;
constexpr std::size_t MostLanes = 1024;

constexpr Chunk untouchedChunk() {
  Chunk chunk;
  chunk.fill(Value::of(Kind::Untouched));
  return chunk;
}
constexpr Chunk UntouchedChunk = untouchedChunk();

auto keyOf(const LaneValue& entry) { return std::pair(entry.container, entry.lane); }

template <typename Lanes>
auto findLane(Lanes& lanes, Container container, std::uint32_t lane) {
  return std::partition_point(lanes.begin(), lanes.end(),
                              [&](const LaneValue& e) { return keyOf(e) < std::pair(container, lane); });
}

bool isRegister(Container container) { return static_cast<std::uint64_t>(container) < RegCount; }

bool isVectorConstant(const LaneValue& entry) {
  return entry.lane == LaneValue::AllLanes && entry.value.is(Kind::Constant);
}

bool isFixedDistance(Value value) { return value.is(Kind::Entry) || value.has(Value::Merged); }

Value joinDerived(Value a, Value b, std::uint32_t reg) {
  const Value derived =
      Value::of(Kind::Derived, reg, 0, (a.flags | b.flags) & (Value::Variable | Value::Stale));
  return isFixedDistance(a) && isFixedDistance(b) ? derived.with(Value::Merged) : derived;
}

} // namespace

const Chunk& ValueStore::chunk(std::uint32_t index) const {
  return index == 0 ? UntouchedChunk : chunks_[index - 1];
}

std::span<const LaneValue> ValueStore::lanes(std::uint32_t index) const {
  return index == 0 ? std::span<const LaneValue>{} : lanes_[index - 1];
}

std::uint32_t ValueStore::add(const Chunk& chunk) {
  chunks_.push_back(chunk);
  return chunks_.size();
}

std::uint32_t ValueStore::add(std::vector<LaneValue> lanes) {
  if (lanes.empty())
    return 0;
  lanes_.push_back(std::move(lanes));
  return lanes_.size();
}

std::vector<Value> ValueStore::members(Value addresses) const {
  return addresses.is(Kind::CodeSet) ? sets_[addresses.id]
                                     : std::vector{Value::of(addresses.kind, addresses.id, addresses.offset)};
}

ValueStore ValueStore::onlySets() const {
  ValueStore copy;
  copy.sets_ = sets_;
  copy.setIds_ = setIds_;
  return copy;
}

Value ValueStore::joinCode(Value a, Value b) {
  std::vector<Value> both;
  std::ranges::set_union(members(a), members(b), std::back_inserter(both));
  if (both.size() > LargestCodeSet)
    return Value::of(Kind::SomeCode);
  const auto [entry, isNew] = setIds_.try_emplace(both, sets_.size());
  if (isNew)
    sets_.push_back(std::move(both));
  return Value::of(Kind::CodeSet, entry->second);
}

Value ValueStore::join(Value a, Value b) {
  if (a == b)
    return a;
  if (a.has(Value::PerLane) != b.has(Value::PerLane))
    return {};
  if (a.kind == b.kind && a.id == b.id && a.alignment == b.alignment &&
      (a.offset == b.offset || a.is(Kind::Srsrc))) {
    const Value both{a.kind, a.alignment, static_cast<std::uint16_t>(a.flags | b.flags), a.id, a.offset};
    if (a.offset != b.offset)
      return both.with(Value::Shifted);
    return a.has(Value::Merged) && b.has(Value::Merged) ? both : both.without(Value::Merged);
  }
  if (a.is(Kind::Srsrc) || b.is(Kind::Srsrc))
    return (a.is(Kind::Srsrc) ? a : b).with(Value::Damaged);
  if (a.isCodeAddress() && b.isCodeAddress())
    return joinCode(a, b);
  if ((a.is(Kind::SomeCode) || a.isCodeAddress()) && (b.is(Kind::SomeCode) || b.isCodeAddress()))
    return Value::of(Kind::SomeCode);
  if (a.isStackAddress() && b.isStackAddress())
    return joinDerived(a, b, indexOf(StackPointer));
  if (const auto reg = static_cast<Reg>(a.id); a.comesFrom(reg) && b.comesFrom(reg))
    return joinDerived(a, b, a.id);
  if ((a.is(Kind::Carried) && b.isEntryOf(static_cast<Reg>(a.id))) ||
      (b.is(Kind::Carried) && a.isEntryOf(static_cast<Reg>(b.id))))
    return Value::of(Kind::Carried, a.id);
  return {};
}

std::uint32_t ValueStore::joinLanes(std::uint32_t a, std::uint32_t b) {
  std::vector<LaneValue> common;
  const std::span<const LaneValue> others = lanes(b);
  auto other = others.begin();
  for (const LaneValue& entry : lanes(a)) {
    while (other != others.end() && keyOf(*other) < keyOf(entry))
      ++other;
    if (other == others.end() || keyOf(*other) != keyOf(entry))
      continue;
    if (const Value value = join(entry.value, other->value); value.isKnown())
      common.push_back({entry.container, entry.lane, value});
  }
  return std::ranges::equal(common, lanes(a)) ? a : add(std::move(common));
}

bool ValueStore::join(FrozenState& into, const FrozenState& other) {
  const FrozenState before = into;
  for (unsigned c = 0; c < ChunkCount; ++c) {
    if (into.chunks[c] == other.chunks[c])
      continue;
    Chunk joined = chunk(into.chunks[c]);
    const Chunk& theirs = chunk(other.chunks[c]);
    for (unsigned i = 0; i < ChunkSize; ++i) {
      if (joined[i] == theirs[i])
        continue;
      const Value entry = Value::entry(static_cast<Reg>(c * ChunkSize + i));
      const Value mine = joined[i].is(Kind::Untouched) ? entry : joined[i];
      if (const Value both = join(mine, theirs[i].is(Kind::Untouched) ? entry : theirs[i]); both != mine)
        joined[i] = both;
    }
    if (joined != chunk(into.chunks[c]))
      into.chunks[c] = joined == theirs ? other.chunks[c] : add(joined);
  }
  if (into.lanes != other.lanes)
    into.lanes = joinLanes(into.lanes, other.lanes);
  return into != before;
}

State::State() { scalars_.fill(UntouchedChunk); }

void State::thaw(const FrozenState& frozen, const ValueStore& store) {
  for (unsigned c = 0; c < ChunkCount; ++c)
    if (frozen.chunks[c] != origin_.chunks[c] || (changedChunks_ >> c & 1) != 0)
      scalars_[c] = store.chunk(frozen.chunks[c]);
  if (frozen.lanes != origin_.lanes || lanesChanged_) {
    const std::span<const LaneValue> lanes = store.lanes(frozen.lanes);
    lanes_.assign(lanes.begin(), lanes.end());
    hasLanes_ = {};
    for (const LaneValue& entry : lanes_)
      if (isRegister(entry.container))
        hasLanes_.add({static_cast<Reg>(entry.container), 1});
  }
  origin_ = frozen;
  changedChunks_ = 0;
  lanesChanged_ = false;
}

FrozenState State::freeze(ValueStore& store) {
  for (; changedChunks_ != 0; changedChunks_ &= changedChunks_ - 1) {
    const int c = std::countr_zero(changedChunks_);
    if (scalars_[c] != store.chunk(origin_.chunks[c]))
      origin_.chunks[c] = store.add(scalars_[c]);
  }
  if (std::exchange(lanesChanged_, false) && !std::ranges::equal(lanes_, store.lanes(origin_.lanes)))
    origin_.lanes = store.add(lanes_);
  return origin_;
}

void State::set(Reg reg, Value value) {
  if (!isScalar(reg)) {
    forget(RegRange{reg, 1});
    return setLane(containerOf(reg), LaneValue::AllLanes, value);
  }
  scalars_[indexOf(reg) / ChunkSize][indexOf(reg) % ChunkSize] = value;
  changedChunks_ |= 1U << indexOf(reg) / ChunkSize;
}

void State::forget(RegRange registers) {
  for (unsigned i = 0; i < registers.count; ++i) {
    const Reg reg = registers[i];
    if (isScalar(reg)) {
      set(reg, {});
    } else if (hasLanes_.has(reg)) {
      hasLanes_.remove({reg, 1});
      forget(containerOf(reg), containerOf(reg));
    }
  }
}

void State::forgetAll() {
  for (Chunk& chunk : scalars_)
    chunk.fill({});
  changedChunks_ = (1U << ChunkCount) - 1;
  lanes_.clear();
  lanesChanged_ = true;
}

Value State::lane(Container container, std::uint32_t lane) const {
  const auto found = findLane(lanes_, container, lane);
  return found != lanes_.end() && keyOf(*found) == std::pair(container, lane) ? found->value : Value{};
}

void State::setLane(Container container, std::uint32_t lane, Value value) {
  if (value.isKnown() && lanes_.size() >= MostVectorConstants && isVectorConstant({container, lane, value}) &&
      static_cast<std::size_t>(std::ranges::count_if(lanes_, isVectorConstant)) >= MostVectorConstants)
    std::erase_if(lanes_, isVectorConstant);
  const auto found = findLane(lanes_, container, lane);
  const bool isThere = found != lanes_.end() && keyOf(*found) == std::pair(container, lane);
  if (isThere && value.isKnown())
    found->value = value;
  else if (isThere)
    lanes_.erase(found);
  else if (value.isKnown() && lanes_.size() < MostLanes)
    lanes_.insert(found, {container, lane, value});
  else
    return;
  lanesChanged_ = true;
  if (isRegister(container))
    hasLanes_.add({static_cast<Reg>(container), 1});
}

void State::forget(Container first, Container last) {
  const auto begin = findLane(lanes_, first, 0);
  const auto end = findLane(lanes_, last, LaneValue::AllLanes + 1);
  if (begin >= end)
    return;
  lanes_.erase(begin, end);
  lanesChanged_ = true;
}

std::vector<LaneValue> State::contents(Container container) const {
  return {findLane(lanes_, container, 0), findLane(lanes_, container, LaneValue::AllLanes + 1)};
}

void State::forgetVectorRegisters() {
  lanesChanged_ |= std::erase_if(lanes_, [](const LaneValue& e) {
                     return e.lane == LaneValue::AllLanes && isRegister(e.container);
                   }) > 0;
}

void State::noteExecChange() {
  for (LaneValue& entry : lanes_) {
    if (entry.lane != LaneValue::AllLanes || entry.value.has(Value::Stale))
      continue;
    entry.value = entry.value.with(Value::Stale);
    lanesChanged_ = true;
  }
}

} // namespace wavelens

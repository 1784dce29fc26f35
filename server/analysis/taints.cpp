#include "analysis/taints.h"

#include <algorithm>

namespace wavelens::taints {

OriginLists::Id OriginLists::idOf(std::vector<Origin> list) {
  const auto [entry, isNew] = ids_.try_emplace(std::move(list), lists_.size());
  if (isNew)
    lists_.push_back(&entry->first);
  return entry->second;
}

OriginLists::Id OriginLists::merged(Id a, Id b) {
  // A value that comes from more reads than this is blamed on the earliest.
  constexpr std::size_t MostOrigins = 16;
  const auto [known, isNew] = unions_.try_emplace({std::min(a, b), std::max(a, b)});
  if (!isNew)
    return known->second;
  std::vector<Origin> both;
  both.reserve(lists_[a]->size() + lists_[b]->size());
  std::ranges::set_union(*lists_[a], *lists_[b], std::back_inserter(both));
  both.resize(std::min(both.size(), MostOrigins));
  return known->second = both == *lists_[a] ? a : both == *lists_[b] ? b : idOf(std::move(both));
}

std::span<const Taints::Entry> Taints::contentsOf(Container container) const {
  const auto index = static_cast<std::uint64_t>(container);
  if (index < RegCount && !taintedRegisters_.has(static_cast<Reg>(index)))
    return {};
  return std::ranges::equal_range(tainted_, container, {}, [](const Entry& e) { return e.place.first; });
}

Taint Taints::at(Place place) const {
  for (const Entry& entry : contentsOf(place.first))
    if (entry.place == place)
      return entry.taint;
  return {};
}

void Taints::set(Place place, Taint taint) {
  if (at(place) == taint)
    return;
  const auto found = std::ranges::lower_bound(tainted_, place, {}, &Entry::place);
  const bool isThere = found != tainted_.end() && found->place == place;
  if (isThere && taint.isClean())
    tainted_.erase(found);
  else if (isThere)
    found->taint = taint;
  else if (!taint.isClean())
    tainted_.insert(found, {place, taint});
  noteRegister(place.first, !taint.isClean() || !contentsOf(place.first).empty());
}

void Taints::clear(Container container) {
  const std::span<const Entry> contents = contentsOf(container);
  if (contents.empty())
    return;
  const auto first = tainted_.begin() + (contents.data() - tainted_.data());
  tainted_.erase(first, first + std::ssize(contents));
  noteRegister(container, false);
}

void Taints::noteRegister(Container container, bool isTainted) {
  const auto index = static_cast<std::uint64_t>(container);
  if (index >= RegCount)
    return;
  const RegRange reg{static_cast<Reg>(index), 1};
  isTainted ? taintedRegisters_.add(reg) : taintedRegisters_.remove(reg);
}

bool Taints::join(const Taints& other, OriginLists& lists) {
  if (!isReached || !other.isReached)
    return other.isReached && (*this = other).isReached;
  bool grew = false;
  const std::size_t count = tainted_.size();
  auto theirs = other.tainted_.begin();
  const auto addTheirs = [&] {
    const Taint taint{theirs->taint.origins, theirs->taint.isCertain && !hasValue(theirs->place.first)};
    tainted_.push_back({theirs->place, taint});
    ++theirs;
  };
  for (std::size_t i = 0; i < count; ++i) {
    while (theirs != other.tainted_.end() && theirs->place < tainted_[i].place)
      addTheirs();
    auto& [place, ours] = tainted_[i];
    const Taint before = ours;
    if (theirs != other.tainted_.end() && theirs->place == place) {
      ours = {lists.unionOf(ours.origins, theirs->taint.origins), ours.isCertain && theirs->taint.isCertain};
      ++theirs;
    } else if (other.hasValue(place.first)) {
      ours.isCertain = false;
    }
    grew |= ours != before;
  }
  while (theirs != other.tainted_.end())
    addTheirs();
  std::ranges::inplace_merge(tainted_, tainted_.begin() + count, {}, &Entry::place);
  taintedRegisters_.join(other.taintedRegisters_);
  return written.join(other.written) || grew || tainted_.size() > count;
}

} // namespace wavelens::taints

// Which words were computed from registers that nothing had written. A state is copied and joined at each
// block, so it is flat, and its words share their lists of origins.
#pragma once

#include "analysis/value_state.h"
#include "program/instruction.h"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace wavelens::taints {

/// An instruction, and the unwritten register that it reads.
using Origin = std::pair<InstructionId, Reg>;

/// Each list is kept once, and known by its number.
class OriginLists {
public:
  using Id = std::uint32_t;
  static constexpr Id Empty = 0;

  OriginLists() { idOf({}); }

  Id only(Origin origin) { return idOf({origin}); }
  Id unionOf(Id a, Id b) { return a == b || b == Empty ? a : a == Empty ? b : merged(a, b); }
  /// Sorted.
  const std::vector<Origin>& operator[](Id id) const { return *lists_[id]; }

private:
  Id idOf(std::vector<Origin> list);
  Id merged(Id a, Id b);

  std::map<std::vector<Origin>, Id> ids_;
  std::vector<const std::vector<Origin>*> lists_;
  llvm::DenseMap<std::pair<Id, Id>, Id> unions_;
};

struct Taint {
  OriginLists::Id origins = OriginLists::Empty;
  bool isCertain = false;

  /// The word is defined.
  bool isClean() const { return origins == OriginLists::Empty; }
  /// For a word that both are computed into.
  void add(Taint other, OriginLists& lists) {
    if (other.isCertain && !isCertain)
      *this = other;
    else if (other.isCertain == isCertain)
      origins = lists.unionOf(origins, other.origins);
  }
  bool operator==(const Taint&) const = default;
};

/// A register or a word of the frame, and one of its lanes or all.
using Place = std::pair<Container, std::uint32_t>;

inline Place placeOf(Reg reg) { return {containerOf(reg), LaneValue::AllLanes}; }

class Taints {
public:
  struct Entry {
    Place place;
    Taint taint;
  };

  Taints() = default;
  explicit Taints(const RegSet& defined) : isReached(true), written(defined) {}

  bool hasValue(Container container) const {
    const auto index = static_cast<std::uint64_t>(container);
    return index >= RegCount || written.has(static_cast<Reg>(index));
  }
  bool isClean() const { return tainted_.empty(); }
  bool hasAny(RegRange registers) const { return taintedRegisters_.hasAny(registers); }
  /// Good until the next change.
  std::span<const Entry> contentsOf(Container container) const;
  Taint at(Place place) const;

  void set(Place place, Taint taint);
  void clear(Container container);
  void clear() {
    tainted_.clear();
    taintedRegisters_ = {};
  }
  /// Where paths meet, a taint stays certain only if each of them brings one, or has not written the word.
  bool join(const Taints& other, OriginLists& lists);

  bool isReached = false;
  RegSet written;

private:
  void noteRegister(Container container, bool isTainted);

  /// Sorted, and none is clean.
  std::vector<Entry> tainted_;
  RegSet taintedRegisters_;
};

} // namespace wavelens::taints

// What the run knows of one register in one wave.
#pragma once

#include "workgroup/conditions.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <array>
#include <bit>

namespace wavelens::workgroup {

using LaneMask = std::uint64_t;
constexpr LaneMask AllLanes = ~LaneMask{0};

template <typename Visitor>
void forEachLane(LaneMask lanes, Visitor visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

struct Term;

struct Lanes : llvm::RefCountedBase<Lanes> {
  explicit Lanes(LaneMask knownLanes);
  /// Not inline, so that the destructor of a term can be.
  ~Lanes();

  std::array<std::uint32_t, 64> numbers{};
  LaneMask known = 0;
  /// Scalars that were written to single lanes, whatever they are.
  std::vector<std::pair<unsigned, Term>> spilled;

  /// Equal only for equal numbers. Ask once they are all set.
  std::uint64_t identity() const;
  bool operator==(const Lanes& other) const;

private:
  mutable std::uint64_t identity_ = 0;
};

struct Term {
  enum class Kind : std::uint8_t {
    /// Anything, and perhaps something else in each lane.
    Lost,
    /// `symbol` plus `number`, or plus each lane's own.
    Sum,
    /// The function `symbol` of each lane's number. It tells only which lanes hold the same value.
    Opaque,
    /// `number` if `condition` holds, else `otherwise`.
    Choice,
  };

  Kind kind = Kind::Lost;
  /// How many of the symbol's low bits are 0.
  std::uint8_t zeros = 32;
  /// The symbol may be another value in each wave.
  bool isPerWave = false;
  /// An argument or memory went into it.
  bool isFromInput = false;
  std::uint32_t number = 0;
  std::uint32_t otherwise = 0;
  ConditionId condition = 0;
  /// 0 for none. The symbol of a sum is the sum of its terms' symbols, so that differences cancel.
  std::uint64_t symbol = 0;
  /// Null if all lanes are the same.
  llvm::IntrusiveRefCntPtr<const Lanes> lanes = nullptr;

  static Term constant(std::uint32_t number) { return {.kind = Kind::Sum, .number = number}; }
  static Term unknown(std::uint64_t symbol, bool isFromInput, bool isPerWave = false) {
    return {
        .kind = Kind::Sum, .zeros = 0, .isPerWave = isPerWave, .isFromInput = isFromInput, .symbol = symbol};
  }
  static Term lost(bool isFromInput) { return {.isFromInput = isFromInput}; }
  static Term choice(ConditionId condition, std::uint32_t ifTrue, std::uint32_t ifFalse) {
    return ifTrue == ifFalse ? constant(ifTrue)
                             : Term{.kind = Kind::Choice,
                                    .isFromInput = true,
                                    .number = ifTrue,
                                    .otherwise = ifFalse,
                                    .condition = condition};
  }

  bool is(Kind other) const { return kind == other; }
  /// It has a number in some lanes, and nothing unknown is added.
  bool isNumber() const { return is(Kind::Sum) && symbol == 0; }
  bool isConstant() const { return isNumber() && !lanes; }
  bool isUniform() const { return !is(Kind::Lost) && !lanes; }
  LaneMask known() const { return lanes ? lanes->known : is(Kind::Lost) ? 0 : AllLanes; }
  std::uint32_t at(unsigned lane) const { return lanes ? lanes->numbers[lane] : number; }
  /// Equal for two lanes, of any waves, only if they hold the same value.
  std::uint64_t identityAt(unsigned lane) const {
    return is(Kind::Choice) ? mix(mix(condition, number), otherwise)
                            : mix(symbol + (is(Kind::Opaque) ? 1 : 0), at(lane));
  }

  /// The same symbol with `numberOf(lane)` in the lanes of `known`. It is uniform if all `active` lanes
  /// agree.
  template <typename NumberOf>
  Term with(LaneMask known, LaneMask active, NumberOf numberOf) const {
    llvm::IntrusiveRefCntPtr<Lanes> made(new Lanes(known));
    forEachLane(known, [&](unsigned lane) { made->numbers[lane] = numberOf(lane); });
    Term term = *this;
    term.number = 0;
    term.lanes = std::move(made);
    return term.within(active);
  }
  /// As only these lanes see it.
  Term within(LaneMask active) const& { return lanes ? narrowed(active) : *this; }
  Term within(LaneMask active) && { return lanes ? narrowed(active) : std::move(*this); }
  /// This in the `active` lanes, and `old` in the others.
  Term over(const Term& old, LaneMask active) const;
  /// One lane as a scalar; `Lost` if that is not known.
  Term lane(unsigned lane) const;
  Term withLane(unsigned lane, const Term& scalar) const;
  bool operator==(const Term& other) const {
    return symbol == other.symbol && number == other.number && kind == other.kind &&
           otherwise == other.otherwise && condition == other.condition &&
           (lanes == other.lanes || (lanes && other.lanes && *lanes == *other.lanes));
  }

private:
  Term narrowed(LaneMask active) const;
};

inline Lanes::Lanes(LaneMask knownLanes) : known(knownLanes) {}

} // namespace wavelens::workgroup

#include "workgroup/conditions.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens::workgroup {
namespace {

/// Past this many, the oldest fact is forgotten.
constexpr std::size_t MostFacts = 32;
constexpr unsigned DeepestCondition = 4;

std::uint64_t keyOf(const Fact& fact) {
  return mix(mix(fact.symbol, fact.low), mix(fact.high, fact.isOutside * 2 + fact.isDoubtful));
}

/// Values between the two facts set some lanes and not others.
bool leaveGap(const Fact& a, const Fact& b) {
  if (!a.isDoubtful)
    return false;
  return a.isOutside || b.isOutside ? a.low != b.low || a.high != b.high
                                    : std::min(a.high, b.high) < std::max(a.low, b.low) - 1;
}

} // namespace

bool Fact::contradicts(const Fact& other) const {
  if (symbol != other.symbol || (isOutside && other.isOutside))
    return false;
  if (isOutside || other.isOutside)
    return isOutside ? low <= other.low && other.high <= high : other.contradicts(*this);
  return high < other.low || other.high < low;
}

bool Facts::allow(const Fact& fact) const {
  return llvm::none_of(facts_,
                       [&](const Fact& own) { return own.symbol == fact.symbol && own.contradicts(fact); });
}

bool Facts::allow(const Facts& others) const {
  // What both start with cannot contradict either.
  const auto [ours, theirs] = std::ranges::mismatch(*this, others);
  return std::none_of(ours, end(), [&, theirs](const Fact& own) {
    return std::any_of(theirs, others.end(), [&](const Fact& fact) { return own.contradicts(fact); });
  });
}

bool Facts::areDoubtful() const {
  return llvm::any_of(facts_, [](const Fact& fact) { return fact.isDoubtful; });
}

std::optional<std::int64_t> Facts::valueOf(std::uint64_t symbol) const {
  // Facts are about whichever of a symbol and its negation is less.
  const bool isNegated = -symbol < symbol;
  if (std::ranges::find(facts_, std::min(symbol, -symbol), &Fact::symbol) == end())
    return std::nullopt;
  Fact range;
  for (const Fact& fact : facts_)
    if (fact.symbol == (isNegated ? -symbol : symbol) && !fact.isOutside && !fact.isDoubtful)
      std::tie(range.low, range.high) =
          std::pair(std::max(range.low, fact.low), std::min(range.high, fact.high));
  for (bool hasShrunk = true; std::exchange(hasShrunk, false) && range.low < range.high;)
    for (const Fact& fact : facts_) {
      if (fact.symbol != (isNegated ? -symbol : symbol) || !fact.isOutside || range.low >= range.high)
        continue;
      const bool coversLow = fact.low <= range.low && range.low <= fact.high,
                 coversHigh = fact.low <= range.high && range.high <= fact.high;
      range.low = coversLow ? fact.high + 1 : range.low;
      range.high = coversHigh ? fact.low - 1 : range.high;
      hasShrunk |= coversLow || coversHigh;
    }
  return range.low == range.high ? std::optional(isNegated ? -range.low : range.low) : std::nullopt;
}

void Facts::add(const Fact& fact) {
  if (llvm::is_contained(facts_, fact))
    return;
  if (facts_.size() == MostFacts)
    facts_.erase(facts_.begin());
  facts_.push_back(fact);
}

void Facts::keepCommon(const Facts& others) {
  llvm::erase_if(facts_, [&](const Fact& fact) { return !llvm::is_contained(others, fact); });
}

ConditionId Conditions::intern(std::uint64_t key, const Condition& condition) {
  const auto [entry, isNew] = ids_.try_emplace(asKey(key), all_.size());
  if (isNew)
    all_.push_back(condition);
  return entry->second;
}

ConditionId Conditions::simple(Fact ifTrue, Fact ifFalse) {
  return intern(mix(keyOf(ifTrue), keyOf(ifFalse)), {ifTrue, ifFalse});
}

ConditionId Conditions::combined(ConditionId first, ConditionId second, std::uint8_t table) {
  const std::uint64_t key = mix(mix(first, second), table);
  const std::uint8_t depth = std::max(all_[first].depth, all_[second].depth) + 1;
  if (depth > DeepestCondition)
    return simple({key, 1, 1, false, true}, {key, 0, 0, false, true});
  return intern(key,
                {{.isDoubtful = isDoubtful(first) || isDoubtful(second)}, {}, first, second, table, depth});
}

std::optional<bool> Conditions::outcomeOf(ConditionId id, const Facts& facts) const {
  const Condition& condition = all_[id];
  if (condition.depth == 0) {
    const bool mayHold = facts.allow(condition.ifTrue);
    if (mayHold == facts.allow(condition.ifFalse))
      return mayHold ? std::nullopt : std::optional(false);
    // That n > 0 rules out that no lane has id < n, but that all have is still an assumption.
    Fact opposite = mayHold ? condition.ifTrue : condition.ifFalse;
    opposite.isOutside = !opposite.isOutside;
    return leaveGap(condition.ifTrue, condition.ifFalse) && facts.allow(opposite) ? std::nullopt
                                                                                  : std::optional(mayHold);
  }
  const std::optional<bool> first = outcomeOf(condition.first, facts),
                            second = outcomeOf(condition.second, facts);
  const unsigned rows = (!first   ? 0b1111
                         : *first ? 0b1100
                                  : 0b0011) &
                        (!second   ? 0b1111
                         : *second ? 0b1010
                                   : 0b0101);
  return (condition.table & rows) == 0      ? false
         : (condition.table & rows) == rows ? std::optional(true)
                                            : std::nullopt;
}

bool Conditions::assume(ConditionId id, bool outcome, Facts& facts) const {
  const Condition& condition = all_[id];
  if (const std::optional<bool> known = outcomeOf(id, facts))
    return *known == outcome;
  if (condition.depth == 0) {
    const Fact& fact = outcome ? condition.ifTrue : condition.ifFalse;
    if (!facts.allow(fact))
      return false;
    facts.add(fact);
    return true;
  }
  // The two outcomes assume opposites where they can, so that nothing is left of either once their paths have
  // met.
  const unsigned first = (std::bit_width(condition.table) - 1) ^ (outcome ? 0 : 3);
  for (unsigned flipped = 0; flipped < 4; ++flipped) {
    const unsigned row = (first ^ flipped) % 4;
    Facts more = facts;
    if ((condition.table >> row & 1) == outcome && assume(condition.first, row >= 2, more) &&
        assume(condition.second, row % 2 == 1, more)) {
      facts = std::move(more);
      return true;
    }
  }
  return false;
}

} // namespace wavelens::workgroup

#include "flow/conditions.h"

#include <bit>
#include <utility>

namespace wavelens::flow {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t MostFacts = 24;
constexpr std::uint32_t SignBit = 1U << 31;

} // namespace

/// Reduces the fact to one about the simplest expression that it can, so that facts about one value meet.
bool Conditions::require(Expressions& expressions, ExpressionId value, Interval interval) {
  if (value == UnknownValue || interval.isEverything())
    return true;
  const Expression expression = expressions[value];
  const auto [a, b, c] = expression.operands;
  const std::optional<std::uint32_t> second = expressions.constantOf(b), third = expressions.constantOf(c);
  switch (expression.kind) {
  case Kind::Constant:
    return interval.contains(expression.number);
  case Kind::Within:
    return requireEither(expressions, a, expression.interval, interval.contains(1), interval.contains(0));
  case Kind::OrderUnsigned:
  case Kind::OrderSigned:
    return requireOrder(expressions, value, interval);
  case Kind::Select:
    if (second && third)
      return requireEither(expressions, a, NonZero, interval.contains(*second), interval.contains(*third));
    break;
  default:
    break;
  }
  if (expression.is(Operation::Add) && second)
    return require(expressions, a, {interval.low - *second, interval.high - *second});
  if (expression.is(Operation::ShiftRight) && second && *second < 32 && interval.low <= interval.high) {
    const std::uint32_t most = ~0U >> *second, high = std::min(interval.high, most);
    return interval.low <= most &&
           require(expressions, a, {interval.low << *second, high << *second | ((1U << *second) - 1)});
  }
  if (expression.is(Operation::And) && second && std::has_single_bit(*second) && interval != Zero &&
      interval != NonZero)
    return requireEither(expressions, value, NonZero, interval.contains(*second), interval.contains(0));
  return add(expressions, {value, interval});
}

bool Conditions::require(const Expressions& expressions, const Conditions& other) {
  return std::ranges::all_of(other.facts_, [&](Fact fact) { return add(expressions, fact); });
}

bool Conditions::requireEither(Expressions& expressions, ExpressionId tested, Interval test, bool ifInside,
                               bool ifOutside) {
  if (ifInside == ifOutside)
    return ifInside;
  return require(expressions, tested, ifInside ? test : test.complement());
}

bool Conditions::requireOrder(Expressions& expressions, ExpressionId order, Interval interval) {
  const Expression expression = expressions[order];
  ExpressionId value = expression.operands[0];
  std::optional<std::uint32_t> bound = expressions.constantOf(expression.operands[1]);
  bool less = interval.contains(0), greater = interval.contains(2);
  const bool equal = interval.contains(1);
  if (less == equal && equal == greater)
    return equal;
  if (!bound && expressions.constantOf(value)) {
    bound = expressions.constantOf(value);
    value = expression.operands[1];
    std::swap(less, greater);
  }
  if (less == greater) {
    const Interval equality = bound ? Interval{*bound, *bound} : Interval{1, 1};
    const Interval wanted = equal ? equality : equality.complement();
    return bound ? require(expressions, value, wanted) : add(expressions, {order, wanted});
  }
  if (!bound)
    return add(expressions, {order, less ? Interval{0, equal ? 1U : 0U} : Interval{equal ? 1U : 2U, 2}});
  const std::uint32_t least = expression.kind == Kind::OrderSigned ? SignBit : 0, most = least - 1;
  if (!equal && *bound == (less ? least : most))
    return false;
  const std::uint32_t gap = equal ? 0 : 1;
  return require(expressions, value, less ? Interval{least, *bound - gap} : Interval{*bound + gap, most});
}

bool Conditions::add(const Expressions& expressions, Fact fact) {
  fact.isSettled = addsSettled_;
  for (Fact& old : facts_) {
    if (old.value == fact.value)
      old.isSettled = fact.isSettled = old.isSettled || fact.isSettled;
  }
  if (implies(fact))
    return true;
  std::erase_if(facts_,
                [&](Fact old) { return old.value == fact.value && old.interval.contains(fact.interval); });
  facts_.push_back(fact);
  registers_ |= expressions.maskOf(fact.value);
  // If intervals share a value, they share the low end of one of them.
  const auto fitsAll = [&](Fact candidate) {
    return candidate.value == fact.value && std::ranges::all_of(facts_, [&](Fact other) {
             return other.value != fact.value || other.interval.contains(candidate.interval.low);
           });
  };
  const bool canHold = std::ranges::any_of(facts_, fitsAll);
  if (facts_.size() > MostFacts)
    facts_.pop_back();
  return canHold;
}

bool Conditions::stepBack(Expressions& expressions, InstructionId id) {
  const std::uint64_t written = facts_.empty() ? 0 : expressions.writtenBy(id);
  if (!dependsOn(written))
    return true;
  std::vector<Fact> changed;
  registers_ = 0;
  std::erase_if(facts_, [&](Fact fact) {
    const ExpressionId earlier = expressions.before(id, written, fact.value);
    if (earlier != fact.value)
      changed.push_back({earlier, fact.interval, fact.isSettled});
    else
      registers_ |= expressions.maskOf(earlier);
    return earlier != fact.value;
  });
  const bool canHold = std::ranges::all_of(changed, [&](Fact fact) {
    addsSettled_ = fact.isSettled;
    return require(expressions, fact.value, fact.interval);
  });
  addsSettled_ = false;
  return canHold;
}

bool Conditions::tieParityToCount(const Expressions& expressions) const {
  std::uint64_t ofBits = 0, ofBounds = 0;
  for (const Fact fact : facts_) {
    const Expression& tested = expressions[fact.value];
    if (tested.is(Operation::And) && expressions.constantOf(tested.operands[1]))
      ofBits |= expressions.maskOf(fact.value);
    else if (tested.kind == Kind::OrderSigned || tested.kind == Kind::OrderUnsigned)
      ofBounds |= expressions.maskOf(fact.value);
  }
  return (ofBits & ofBounds) != 0;
}

void Conditions::settle() {
  for (Fact& fact : facts_)
    fact.isSettled = true;
}

void Conditions::dropUnrelated(Expressions& expressions) {
  // What SCC stands for shows only at the comparison, which may be in an earlier block.
  const ExpressionId scc = expressions.read(Reg::Scc);
  const bool hasSettled = std::ranges::any_of(facts_, &Fact::isSettled);
  std::erase_if(facts_, [&](Fact fact) { return !fact.isSettled && (fact.value != scc || !hasSettled); });
  registers_ = 0;
  for (const Fact fact : facts_)
    registers_ |= expressions.maskOf(fact.value);
}

bool Conditions::implies(Fact fact) const {
  return std::ranges::any_of(
      facts_, [&](Fact own) { return own.value == fact.value && fact.interval.contains(own.interval); });
}

bool Conditions::implies(const Conditions& other) const {
  return std::ranges::all_of(other.facts_, [&](Fact fact) { return implies(fact); });
}

void Conditions::weakenTo(const Conditions& other) {
  std::erase_if(facts_, [&](Fact fact) { return !other.implies(fact); });
}

} // namespace wavelens::flow

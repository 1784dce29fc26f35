#include "workgroup/alu.h"

#include "isa/evaluate.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens::workgroup {
namespace {

using enum Operation;
using Kind = Term::Kind;

Pair maskOf(ConditionId condition, LaneMask ifTrue, LaneMask ifFalse) {
  return {Term::choice(condition, ifTrue, ifFalse), Term::choice(condition, ifTrue >> 32, ifFalse >> 32)};
}
Pair maskOf(LaneMask lanes) { return maskOf(0, lanes, lanes); }

template <typename AnyInputs>
auto termsOf(AnyInputs& in) {
  return std::array{&in.a[0], &in.a[1], &in.b[0], &in.b[1], &in.c[0], &in.c[1], &in.flag[0], &in.flag[1]};
}

Inputs assuming(Inputs inputs, ConditionId condition, bool outcome) {
  for (Term* term : termsOf(inputs))
    if (term->is(Kind::Choice) && term->condition == condition)
      *term = Term::constant(outcome ? term->number : term->otherwise);
  return inputs;
}

std::uint64_t identityOf(const Semantics& s) {
  std::uint64_t identity = 0;
  for (const int part : {int(s.operation), int(s.first), int(s.second), int(s.type), int(s.comparison),
                         int(s.bits), int(s.sourceBits), int(s.variant), int(s.isReversed)})
    identity = identity * 67 + part;
  return identity;
}

/// `a` and `b` put together lane by lane, under this symbol.
template <typename Combine>
Term combined(const Term& a, const Term& b, std::uint64_t symbol, unsigned zeros, LaneMask active,
              Combine combine) {
  Term term = symbol == 0 ? Term::constant(0)
                          : Term::unknown(symbol, a.isFromInput || b.isFromInput, a.isPerWave || b.isPerWave);
  term.zeros = symbol == 0 ? 32 : std::min(zeros, 32U);
  term.number = combine(a.number, b.number);
  return a.lanes || b.lanes ? term.with(a.known() & b.known() & active, active,
                                        [&](unsigned l) { return combine(a.at(l), b.at(l)); })
                            : term;
}

bool isBelow(const Term& term, unsigned bits, LaneMask active) {
  bool fits = term.isNumber();
  forEachLane(active & term.known(),
              [&](unsigned lane) { fits &= std::uint64_t{term.at(lane)} >> bits == 0; });
  return fits;
}

} // namespace

template <typename Terms>
Term Alu::functionOfAll(std::uint64_t what, const Terms& sources, LaneMask active) {
  Term result = Term::unknown(what, false);
  LaneMask known = active;
  bool varies = false;
  for (const Term& source : sources) {
    result.isFromInput |= source.isFromInput;
    result.isPerWave |=
        source.isPerWave || (source.is(Kind::Choice) && conditions_.isDoubtful(source.condition));
    result.symbol = mix(result.symbol, source.isUniform() ? source.identityAt(0) : source.symbol);
    known &= source.known();
    varies |= !source.isUniform();
  }
  if (!varies)
    return result;
  if (!followsData_ || known == 0)
    return Term::lost(result.isFromInput);
  result.kind = Kind::Opaque;
  std::array<std::uint32_t, 64> identities{};
  for (const Term& source : sources)
    for (unsigned lane = 0; source.lanes && lane < identities.size(); ++lane)
      identities[lane] = std::rotl(identities[lane] * 0x9E3779B1, 15) + source.lanes->numbers[lane];
  return result.with(known, active, [&](unsigned lane) { return identities[lane]; });
}

Term Alu::functionOf(std::uint64_t what, std::span<const Term> sources, LaneMask active) {
  return functionOfAll(what, sources, active);
}

Pair Alu::maskWhere(const Term& scalar, LaneMask lanes, bool isDoubtful) {
  const Term tested = scalar.isUniform() ? scalar : fresh(true);
  const Fact isZero{tested.identityAt(0), 0, 0, false, isDoubtful || tested.isPerWave};
  Fact isSet = isZero;
  isSet.isOutside = true;
  return maskOf(conditions_.simple(isSet, isZero), lanes, 0);
}

Term Alu::choose(ConditionId condition, const Term& ifTrue, const Term& ifFalse) {
  if (ifTrue == ifFalse)
    return ifTrue;
  // As a new unknown, a lane mask would get another name in a wave with other lanes, and the two waves could
  // go different ways on it.
  if (ifTrue.is(Kind::Choice) && ifFalse.is(Kind::Choice) && ifTrue.condition != ifFalse.condition &&
      std::minmax(ifTrue.number, ifTrue.otherwise) == std::minmax(ifFalse.number, ifFalse.otherwise)) {
    constexpr std::uint8_t Both = 0b1000, OnlySecond = 0b0010, Neither = 0b0001, Either = 0b1110;
    const ConditionId onTrue = conditions_.combined(condition, ifTrue.condition, Both),
                      onFalse = conditions_.combined(condition, ifFalse.condition,
                                                     ifTrue.number == ifFalse.number ? OnlySecond : Neither);
    return Term::choice(conditions_.combined(onTrue, onFalse, Either), ifTrue.number, ifTrue.otherwise);
  }
  const auto hasNumbers = [](const Term& term) { return term.isConstant() || term.is(Kind::Choice); };
  if (ifTrue.isConstant() && ifFalse.isConstant())
    return Term::choice(condition, ifTrue.number, ifFalse.number);
  if (hasNumbers(ifTrue) && hasNumbers(ifFalse) &&
      (ifTrue.isConstant() || ifFalse.isConstant() || ifTrue.condition == ifFalse.condition)) {
    const auto without = [](const Term& term) { return term.isConstant() ? term.number : term.otherwise; };
    const std::array rows{without(ifFalse), ifFalse.number, without(ifTrue), ifTrue.number};
    const std::uint32_t other = *std::ranges::find_if(rows, [&](std::uint32_t n) { return n != rows[0]; });
    std::uint8_t table = 0;
    for (unsigned row = 0; row < rows.size(); ++row)
      table |= (rows[row] == other ? 1 : 0) << row;
    if (std::ranges::all_of(rows, [&](std::uint32_t n) { return n == other || n == rows[0]; }))
      return Term::choice(
          conditions_.combined(condition, (ifTrue.isConstant() ? ifFalse : ifTrue).condition, table), other,
          rows[0]);
  }
  if ((ifTrue.isNumber() || hasNumbers(ifTrue)) && (ifFalse.isNumber() || hasNumbers(ifFalse)))
    unsettled = condition;
  // The same step in every lane is one unknown that is added to all.
  if (ifTrue.is(Kind::Sum) && ifFalse.is(Kind::Sum) && ifTrue.lanes && ifFalse.lanes &&
      ifTrue.known() == ifFalse.known() && ifTrue.lanes->spilled.empty() && ifFalse.lanes->spilled.empty())
    if (const Term step = apply(Subtract, ifTrue, ifFalse, ifTrue.known()); step.isUniform())
      return apply(Add, ifFalse, functionOf(0, std::array{Term::choice(condition, 1, 0), step}, 1),
                   ifTrue.known());
  // Lanes that both agree on stay known.
  if (ifTrue.is(Kind::Sum) && ifFalse.is(Kind::Sum) && ifTrue.symbol == ifFalse.symbol &&
      (ifTrue.lanes || ifFalse.lanes)) {
    LaneMask agreed = 0;
    forEachLane(ifTrue.known() & ifFalse.known(),
                [&](unsigned l) { agreed |= LaneMask{ifTrue.at(l) == ifFalse.at(l)} << l; });
    Term both = ifTrue.with(agreed, AllLanes, [&](unsigned l) { return ifTrue.at(l); });
    for (unsigned l = 0; ifTrue.lanes && !ifTrue.lanes->spilled.empty() && l < 64; ++l)
      if (const Term own =
              (agreed >> l & 1) != 0 ? Term{} : choose(condition, ifTrue.lane(l), ifFalse.lane(l));
          own.isUniform())
        both = both.withLane(l, own);
    both.isFromInput = true;
    return both;
  }
  return functionOf(Term::choice(condition, 1, 0).identityAt(0),
                    std::array{Term::choice(condition, 1, 0), ifTrue, ifFalse}, AllLanes);
}

std::optional<Outputs> Alu::onNumbers(const Semantics& semantics, const Inputs& in, LaneMask active) {
  if (!llvm::all_of(termsOf(in), std::mem_fn(&Term::isNumber)))
    return std::nullopt;
  const bool takesLane = semantics.operation == CountLowLanes || semantics.operation == CountHighLanes;
  const auto wide = [](const Pair& pair, unsigned lane) {
    return pair[0].at(lane) | std::uint64_t{pair[1].at(lane)} << 32;
  };
  const LaneMask flags = wide(in.flag, 0);
  LaneMask known = active;
  bool varies = takesLane || (!semantics.isScalar && (flags & active) != 0 && (flags & active) != active),
       isFromInput = false;
  for (const Term* term : termsOf(in)) {
    known &= term->known();
    varies |= term->lanes != nullptr;
    isFromInput |= term->isFromInput && (active & ~term->known()) != 0;
  }
  const auto outcomeAt = [&](unsigned lane) {
    return evaluate(semantics, {wide(in.a, lane), wide(in.b, lane), takesLane ? lane : wide(in.c, lane),
                                (flags >> lane & 1) != 0, in.table});
  };
  const std::optional<Outcome> first = outcomeAt(std::countr_zero(active));
  if (!first)
    return std::nullopt;
  if (!varies)
    return Outputs{maskOf(first->value), maskOf(first->flag ? active : 0)};
  // Loops and waves that hold the same numbers do the same sums again and again.
  std::uint64_t key = mix(mix(identityOf(semantics), semantics.isScalar << 8 | in.table), active);
  for (const Term* term : termsOf(in))
    key = mix(key, term->lanes ? term->lanes->identity() : term->number);
  key = asKey(mix(key, static_cast<unsigned>(semantics.scc) << 1 | isFromInput));
  if (const auto earlier = computed_.find(key); earlier != computed_.end())
    return earlier->second;
  std::array<std::uint64_t, 64> values{};
  LaneMask set = 0;
  forEachLane(known, [&](unsigned lane) {
    const Outcome outcome = *outcomeAt(lane);
    values[lane] = outcome.value;
    set |= LaneMask{outcome.flag} << lane;
  });
  Outputs out{pairOf(Term::constant(0)), known == active ? maskOf(set) : Pair{}};
  for (unsigned word = 0; word < (semantics.operation == Compare ? 0 : semantics.isWide() ? 2 : 1); ++word) {
    out.value[word] =
        Term::constant(0).with(known, active, [&](unsigned lane) { return values[lane] >> 32 * word; });
    out.value[word].isFromInput = isFromInput;
  }
  if (computed_.size() == MostComputed)
    computed_.clear();
  computed_[key] = out;
  return out;
}

// Symbols stand for sizes and pointers, which are taken not to wrap around.
std::optional<Term> Alu::onSymbols(Operation operation, const Semantics& semantics, const Term& a,
                                   const Term& b, LaneMask active) {
  if (!a.is(Kind::Sum) || !b.is(Kind::Sum))
    return std::nullopt;
  if (a.isNumber() && !b.isNumber() && (operation == Multiply || operation == And || operation == Or))
    return onSymbols(operation, semantics, b, a, active);
  const unsigned shift = b.number % semantics.bits;
  switch (operation) {
  case Or:
    if (!isBelow(b, a.zeros, active))
      return std::nullopt;
    return combined(a, b, a.symbol, a.zeros, active, std::bit_or{});
  case Add:
    return combined(a, b, a.symbol + b.symbol, std::min(a.zeros, b.zeros), active, std::plus{});
  case Subtract:
    return combined(a, b, a.symbol - b.symbol, std::min(a.zeros, b.zeros), active, std::minus{});
  case ShiftLeft:
    if (a.isNumber() && b.isNumber())
      return combined(a, b, 0, 32, active,
                      [&](std::uint64_t n, std::uint32_t by) { return n << by % semantics.bits; });
    return b.isConstant()
               ? onSymbols(Multiply, semantics, a, Term::constant(std::uint64_t{1} << shift), active)
               : std::nullopt;
  case Multiply:
    if (b.isConstant() || (a.isNumber() && b.isNumber() && semantics.sourceBits >= 32))
      return combined(a, b, a.symbol * static_cast<std::int32_t>(b.number),
                      a.zeros + std::countr_zero(b.number), active, std::multiplies{});
    return std::nullopt;
  case And:
    if (isBelow(b, a.zeros, active))
      return combined(a, b, 0, 32, active, std::bit_and{});
    if (b.isConstant() && std::uint64_t{~b.number} >> a.zeros == 0)
      return combined(a, b, a.symbol, a.zeros, active, std::bit_and{});
    return std::nullopt;
  case ShiftRight:
    if (!b.isConstant() || shift > a.zeros || a.isNumber() || semantics.isWide())
      return std::nullopt;
    return combined(a, b, shift == 0 ? a.symbol : mix(a.symbol, shift), a.zeros - shift, active,
                    [&](std::int32_t n, auto) { return n >> shift; });
  default:
    return std::nullopt;
  }
}

std::optional<Term> Alu::lowWordOf(const Semantics& semantics, const Inputs& in, LaneMask active) {
  const Pair &a = semantics.isReversed ? in.b : in.a, &b = semantics.isReversed ? in.a : in.b;
  if (semantics.bits < 32 || semantics.sourceBits < 24 || semantics.type == Type::Float)
    return std::nullopt;
  if (semantics.operation == Chain) {
    const std::optional<Term> first =
        onSymbols(semantics.first, semantics, a[0],
                  semantics.isScalar ? Term::constant(semantics.variant) : b[0], active);
    Semantics part = semantics;
    part.operation = semantics.first;
    part.isScalar = false;
    const Term inner =
        first ? *first
              : apply(part, {a, semantics.isScalar ? pairOf(Term::constant(semantics.variant)) : b}, active)
                    .value[0];
    const Term& last = semantics.isScalar ? b[0] : in.c[0];
    return apply({.operation = semantics.second, .type = semantics.type}, {pairOf(inner), pairOf(last)},
                 active)
        .value[0];
  }
  if (semantics.operation == AddWithCarry && in.flag == pairOf(Term::constant(0)))
    return onSymbols(Add, semantics, a[0], b[0], active);
  // The way to widen an index and scale it at once.
  if (semantics.operation == ShiftRight && semantics.isWide() && a[0] == Term::constant(0) &&
      b[0].isConstant() && b[0].number - 1 < 32)
    return apply(ShiftLeft, a[1], Term::constant(32 - b[0].number), active);
  return onSymbols(semantics.operation, semantics, a[0], b[0], active);
}

std::optional<Pair> Alu::compare(const Semantics& semantics, const Inputs& in, LaneMask active) {
  const Term &a = in.a[0], &b = in.b[0];
  if (!semantics.isIntegerCompare() || semantics.bits < 32 || !a.is(Kind::Sum) || !b.is(Kind::Sum) ||
      (a.isNumber() && b.isNumber()) || (active & ~(a.known() & b.known())) != 0)
    return std::nullopt;
  const auto relation = static_cast<unsigned>(semantics.comparison);
  const auto holdsIf = [&](Comparison order) { return (relation & static_cast<unsigned>(order)) != 0; };
  const auto gapAt = [&](unsigned lane) {
    return std::int64_t{static_cast<std::int32_t>(b.at(lane))} - static_cast<std::int32_t>(a.at(lane));
  };
  if (a.symbol == b.symbol) {
    LaneMask set = 0;
    forEachLane(active, [&](unsigned l) {
      set |= LaneMask{holdsIf(gapAt(l) > 0    ? Comparison::Less
                              : gapAt(l) == 0 ? Comparison::Equal
                                              : Comparison::Greater)}
             << l;
    });
    return maskOf(set);
  }
  // It compares the difference of the two symbols with each lane's gap. That difference has one name,
  // whichever comes first.
  const std::uint64_t difference = a.symbol - b.symbol;
  const bool isNegated = -difference < difference;
  std::int64_t least = Fact::Most, most = Fact::Least;
  forEachLane(active, [&](unsigned l) {
    std::tie(least, most) = std::pair(std::min(least, gapAt(l)), std::max(most, gapAt(l)));
  });
  const bool boundsIds = (a.lanes || b.lanes) && (a.isNumber() || b.isNumber());
  const bool testsEquality = holdsIf(Comparison::Less) == holdsIf(Comparison::Greater);
  const auto fact = [&](std::int64_t low, std::int64_t high, bool isOutside = false) {
    const bool isDoubtful = a.isPerWave || b.isPerWave || boundsIds || (testsEquality && least != most);
    return isNegated ? Fact{-difference, -high, -low, isOutside, isDoubtful}
                     : Fact{difference, low, high, isOutside, isDoubtful};
  };
  if (testsEquality) {
    LaneMask equal = 0;
    forEachLane(active, [&](unsigned l) { equal |= LaneMask{gapAt(l) == least} << l; });
    const LaneMask unequal = holdsIf(Comparison::Less) ? active : 0;
    return maskOf(conditions_.simple(fact(least, least), fact(least, most, true)),
                  (unequal & ~equal) | (holdsIf(Comparison::Equal) ? equal : 0), unequal);
  }
  const int equalIsLow = holdsIf(Comparison::Equal) == holdsIf(Comparison::Less) ? 1 : 0;
  // An unsigned value that is below a number is not below 0.
  const bool isBounded = semantics.type == Type::Unsigned && !a.lanes && !b.lanes;
  const std::int64_t lowest =
      isBounded && b.isNumber() ? -std::int64_t{static_cast<std::int32_t>(a.number)} : -Fact::Most;
  const std::int64_t highest = isBounded && a.isNumber() ? static_cast<std::int32_t>(b.number) : Fact::Most;
  const ConditionId isLow =
      conditions_.simple(fact(std::min(lowest, least - 1 + equalIsLow), least - 1 + equalIsLow),
                         fact(most + equalIsLow, std::max(highest, most + equalIsLow)));
  return holdsIf(Comparison::Less) ? maskOf(isLow, active, 0) : maskOf(isLow, 0, active);
}

Term Alu::apply(Operation operation, const Term& a, const Term& b, LaneMask active) {
  // Most sums of an address's parts add nothing, or add to what is not known anyway.
  if (operation == Add && b == Term::constant(0) && a.is(Kind::Sum))
    return a;
  if (operation == Add && a.is(Kind::Sum) && b.is(Kind::Sum) && !(a.isNumber() && b.isNumber()))
    return *onSymbols(Add, {}, a, b, active);
  if ((a.is(Kind::Lost) || b.is(Kind::Lost)) && !a.is(Kind::Choice) && !b.is(Kind::Choice))
    return Term::lost(a.isFromInput || b.isFromInput);
  return apply({.operation = operation, .type = Type::Unsigned}, {pairOf(a), pairOf(b)}, active).value[0];
}

Outputs Alu::apply(const Semantics& semantics, const Inputs& in, LaneMask active) {
  const Operation operation = semantics.operation;
  if (operation == Move && semantics.bits >= 32)
    return {in.a};
  const auto terms = termsOf(in);
  if (const auto open = std::ranges::find(terms, Kind::Choice, &Term::kind); open != terms.end()) {
    const ConditionId condition = (*open)->condition;
    Outputs out = apply(semantics, assuming(in, condition, true), active);
    const Outputs other = apply(semantics, assuming(in, condition, false), active);
    for (unsigned word = 0; word < 2; ++word) {
      out.value[word] = choose(condition, out.value[word], other.value[word]);
      out.flag[word] = choose(condition, out.flag[word], other.flag[word]);
    }
    return out;
  }
  if ((operation == Select || operation == ConditionalMove) && in.flag[0].isConstant() &&
      in.flag[1].isConstant()) {
    const LaneMask set = (in.flag[0].number | LaneMask{in.flag[1].number} << 32) & active;
    const Pair &ifSet = semantics.isReversed ? in.b : in.a, &ifClear = operation == ConditionalMove ? in.c
                                                                       : semantics.isReversed       ? in.a
                                                                                                    : in.b;
    return {set == active ? ifSet
            : set == 0    ? ifClear
                          : pairOf(ifSet[0].over(ifClear[0], set).within(active))};
  }
  std::optional<Outputs> out = onNumbers(semantics, in, active);
  if (out && out->flag[0].isUniform())
    return *out;

  std::optional<Term> whole;
  const auto unknown = [&](unsigned part) {
    if (!whole)
      whole = functionOfAll(identityOf(semantics) + in.table, llvm::make_pointee_range(terms), active);
    Term term = *whole;
    term.symbol = term.is(Kind::Lost) ? 0 : mix(term.symbol, part);
    return term;
  };
  if (!out && operation != Compare) {
    const std::optional<Term> low = lowWordOf(semantics, in, active);
    out = Outputs{{low ? *low : unknown(0), semantics.isWide() ? unknown(1) : Term::constant(0)}};
    // Rounding down leaves low bits that are known.
    if (const Term& mask = in.a[0].isConstant() ? in.a[0] : in.b[0];
        !low && operation == And && mask.isConstant() && out->value[0].isUniform())
      out->value[0].zeros = std::countr_zero(mask.number);
  }
  out = out.value_or(Outputs{});
  if (const std::optional<Pair> mask = compare(semantics, in, active))
    out->flag = *mask;
  else if (semantics.isScalar && semantics.scc == SccEffect::IsNonZero && !semantics.isWide())
    out->flag = apply({.operation = Compare, .comparison = Comparison::NotEqual, .isScalar = true},
                      {pairOf(out->value[0])}, active)
                    .flag;
  else if (semantics.isScalar && operation == Subtract && semantics.type == Type::Unsigned &&
           !semantics.isWide())
    out->flag =
        apply({.operation = Compare, .comparison = Comparison::Less, .isScalar = true}, in, active).flag;
  else if (operation == Compare || operation == TestBit || semantics.scc == SccEffect::IsNonZero ||
           semantics.scc == SccEffect::Comparison)
    out->flag = maskWhere(unknown(2), active, false);
  else
    out->flag = {unknown(2), semantics.isScalar ? Term::constant(0) : unknown(3)};
  return *out;
}

} // namespace wavelens::workgroup

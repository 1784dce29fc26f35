#include "workgroup/term.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace wavelens::workgroup {

Lanes::~Lanes() = default;

std::uint64_t Lanes::identity() const {
  if (identity_ == 0)
    identity_ = mix(
        llvm::xxh3_64bits({reinterpret_cast<const std::uint8_t*>(numbers.data()), sizeof numbers}), known);
  return identity_;
}

bool Lanes::operator==(const Lanes& other) const {
  return known == other.known && numbers == other.numbers && spilled == other.spilled;
}

Term Term::narrowed(LaneMask active) const {
  if (active == 0 || !lanes->spilled.empty())
    return *this;
  if ((active & lanes->known) == 0)
    return lost(isFromInput);
  const unsigned first = std::countr_zero(active);
  bool isSame = (active & ~lanes->known) == 0;
  for (LaneMask rest = active; isSame && rest != 0; rest &= rest - 1)
    isSame = lanes->numbers[std::countr_zero(rest)] == lanes->numbers[first];
  return isSame ? lane(first) : *this;
}

Term Term::over(const Term& old, LaneMask active) const {
  // Lanes hold no choices.
  if (is(Kind::Choice))
    return unknown(identityAt(0), true, true).over(old, active);
  if (is(Kind::Lost)) {
    Term rest = old.is(Kind::Lost) || old.is(Kind::Choice)
                    ? *this
                    : old.with(old.known() & ~active, AllLanes, [&](unsigned l) { return old.at(l); });
    rest.isFromInput |= isFromInput;
    return rest;
  }
  const LaneMask kept = old.kind == kind && old.symbol == symbol ? old.known() & ~active : 0;
  Term both = with((known() & active) | kept, AllLanes,
                   [&](unsigned l) { return (active >> l & 1) != 0 ? at(l) : old.at(l); });
  both.isFromInput |= old.isFromInput;
  return both;
}

Term Term::lane(unsigned lane) const {
  if (!lanes)
    return *this;
  for (const auto& [where, scalar] : lanes->spilled)
    if (where == lane)
      return scalar;
  if ((lanes->known >> lane & 1) == 0)
    return lost(isFromInput);
  if (is(Kind::Opaque))
    return unknown(identityAt(lane), isFromInput, isPerWave);
  Term scalar = *this;
  scalar.number = at(lane);
  scalar.lanes = nullptr;
  return scalar;
}

Term Term::withLane(unsigned lane, const Term& scalar) const {
  llvm::IntrusiveRefCntPtr<Lanes> made(new Lanes(isNumber() ? known() : 0));
  for (unsigned l = 0; l < made->numbers.size(); ++l)
    made->numbers[l] = l == lane ? scalar.number : at(l);
  made->known = (made->known & ~(LaneMask{1} << lane)) | LaneMask{scalar.isConstant()} << lane;
  if (lanes)
    std::ranges::copy_if(lanes->spilled, std::back_inserter(made->spilled),
                         [&](const auto& entry) { return entry.first != lane; });
  if (!scalar.isConstant())
    made->spilled.emplace_back(lane, scalar);
  return {.kind = Kind::Sum, .isFromInput = isFromInput || scalar.isFromInput, .lanes = std::move(made)};
}

} // namespace wavelens::workgroup

// Integer operations on terms: isa/'s evaluator where the sources are numbers, and algebra where they are
// symbols.
#pragma once

#include "isa/operations.h"
#include "workgroup/term.h"

#include <span>

namespace wavelens::workgroup {

/// The low and the high word of an operand.
using Pair = std::array<Term, 2>;

inline Pair pairOf(Term low) { return {std::move(low), Term::constant(0)}; }

struct Inputs {
  Pair a = pairOf(Term::constant(0));
  Pair b = pairOf(Term::constant(0));
  Pair c = pairOf(Term::constant(0));
  /// SCC, or a lane mask.
  Pair flag = pairOf(Term::constant(0));
  std::uint8_t table = 0;
};

struct Outputs {
  Pair value;
  Pair flag;
};

class Alu {
public:
  /// With `followsData`, it also tells which lanes hold the same unknown value.
  Alu(Conditions& conditions, bool followsData) : conditions_(conditions), followsData_(followsData) {}

  Outputs apply(const Semantics& semantics, const Inputs& inputs, LaneMask active);
  /// A 32-bit operation of two sources.
  Term apply(Operation operation, const Term& a, const Term& b, LaneMask active);
  /// The result of something that we cannot compute, which `what` stands for.
  Term functionOf(std::uint64_t what, std::span<const Term> sources, LaneMask active);
  /// A scalar of which nothing is known.
  Term fresh(bool isFromInput) { return Term::unknown(mix(FreshSeed, ++freshCount), isFromInput, true); }
  /// A mask that is `lanes` or empty, as a scalar is not 0 or is.
  Pair maskWhere(const Term& scalar, LaneMask lanes, bool isDoubtful);
  /// `ifTrue` or `ifFalse`, as far as one term can say that.
  Term choose(ConditionId condition, const Term& ifTrue, const Term& ifFalse);

  /// The latest condition that left a result unknown, though each of its outcomes gives numbers.
  std::optional<ConditionId> unsettled;
  std::uint64_t freshCount = 0;

private:
  static constexpr std::uint64_t FreshSeed = 1;
  static constexpr unsigned MostComputed = 1 << 14;

  template <typename Terms>
  Term functionOfAll(std::uint64_t what, const Terms& sources, LaneMask active);
  std::optional<Outputs> onNumbers(const Semantics& semantics, const Inputs& inputs, LaneMask active);
  std::optional<Term> onSymbols(Operation operation, const Semantics& semantics, const Term& a, const Term& b,
                                LaneMask active);
  std::optional<Term> lowWordOf(const Semantics& semantics, const Inputs& inputs, LaneMask active);
  std::optional<Pair> compare(const Semantics& semantics, const Inputs& inputs, LaneMask active);

  Conditions& conditions_;
  bool followsData_;
  /// What onNumbers() has worked out lane by lane, by a hash of the operation and its sources.
  llvm::DenseMap<std::uint64_t, Outputs> computed_;
};

} // namespace wavelens::workgroup

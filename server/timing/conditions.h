// What must hold at one point for the program to take a given path from there.
#pragma once

#include "timing/expressions.h"

namespace wavelens::timing {

/// All of its facts hold. Each change says whether they still can.
class Conditions {
public:
  bool require(Expressions& expressions, ExpressionId value, Interval interval);
  /// Moves the point to just before the instruction, from just after it.
  bool stepBack(Expressions& expressions, const Code& code, InstructionId id);

  bool empty() const { return facts_.empty(); }
  bool implies(const Conditions& other) const;
  /// Forgets what `other` does not imply.
  void weakenTo(const Conditions& other);

private:
  struct Fact {
    ExpressionId value = UnknownValue;
    Interval interval;
  };

  bool requireOrder(Expressions& expressions, ExpressionId order, Interval interval);
  bool requireEither(Expressions& expressions, ExpressionId tested, Interval test, bool ifInside,
                     bool ifOutside);
  bool add(const Expressions& expressions, Fact fact);
  bool implies(Fact fact) const;

  std::vector<Fact> facts_;
  /// A filter for the registers that the facts depend on.
  std::uint64_t registers_ = 0;
};

} // namespace wavelens::timing

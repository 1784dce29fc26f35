// What must hold at one point for the program to take a given path from there.
#pragma once

#include "flow/expressions.h"

namespace wavelens::flow {

/// All of its facts hold. Each change says whether they still can.
class Conditions {
public:
  bool require(Expressions& expressions, ExpressionId value, Interval interval);
  bool require(const Expressions& expressions, const Conditions& other);
  /// Moves the point to just before the instruction, from just after it.
  bool stepBack(Expressions& expressions, InstructionId id);

  /// From here on, new facts matter only as far as they contradict those that there are now.
  void settle();
  /// Forgets the facts since settle() that are about other values than the settled ones.
  void dropUnrelated(Expressions& expressions);

  /// Whether a write of these registers, as from Expressions::maskOf, may change a fact.
  bool dependsOn(std::uint64_t registers) const { return (registers & registers_) != 0; }
  /// One fact tests a bit of a value, and another bounds a variable by that value. That is how code picks the
  /// epilogue for the half of an unrolled loop that ran last, and whether the two agree cannot be told from
  /// one path.
  bool tieParityToCount(const Expressions& expressions) const;
  bool empty() const { return facts_.empty(); }
  bool implies(const Conditions& other) const;
  /// Forgets what `other` does not imply.
  void weakenTo(const Conditions& other);

private:
  struct Fact {
    ExpressionId value = UnknownValue;
    Interval interval;
    bool isSettled = false;
  };

  bool requireOrder(Expressions& expressions, ExpressionId order, Interval interval);
  bool requireEither(Expressions& expressions, ExpressionId tested, Interval test, bool ifInside,
                     bool ifOutside);
  bool add(const Expressions& expressions, Fact fact);
  bool implies(Fact fact) const;

  std::vector<Fact> facts_;
  /// A filter for the registers that the facts depend on.
  std::uint64_t registers_ = 0;
  /// The fact that is being rewritten is settled, and so are those that it becomes.
  bool addsSettled_ = false;
};

} // namespace wavelens::flow

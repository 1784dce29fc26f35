// The one evaluator of integer operations, for a scalar or for one lane.
#pragma once

#include "isa/operations.h"

namespace wavelens {

struct Sources {
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  /// Also the old value of s_bitset and s_cmov, and the lane's number for v_mbcnt.
  std::uint64_t c = 0;
  /// A carry, a borrow or a condition.
  bool flag = false;
  /// For Operation::TruthTable.
  std::uint8_t table = 0;
};

struct Outcome {
  std::uint64_t value = 0;
  /// The carry, the borrow or signed overflow; for a comparison, whether it holds.
  bool flag = false;
};

/// Nothing for an operation on floats, lanes or the state of the wave. A packed operation gives one element.
std::optional<Outcome> evaluate(const Semantics& semantics, Sources sources);

} // namespace wavelens

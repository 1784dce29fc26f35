// Whether an add with carry gets its carry from the add of the word below.
#pragma once

#include "analysis/analysis.h"
#include "flow/graph.h"

namespace wavelens {

struct WrongCarry {
  enum class Cause : std::uint8_t {
    /// `source` wrote the carry's register after `low`.
    Replaced,
    /// `low` leaves its carry in another register, or in none.
    NotPassed,
    /// `low` is a signed scalar add, whose SCC tells of an overflow.
    Overflow,
    /// One half adds and the other subtracts.
    Direction,
    /// There is no `low`, and `source` is no add.
    NoAdd,
  };

  Cause cause = Cause::Replaced;
  InstructionId high = NoInstruction;
  InstructionId low = NoInstruction;
  InstructionId source = NoInstruction;
  RegRange carry;
};

inline bool takesCarry(const OpcodeInfo& info) {
  return info.is(Operation::AddWithCarry) || info.is(Operation::SubtractWithBorrow);
}
/// It adds or subtracts single words, with or without a carry.
inline bool addsWords(const OpcodeInfo& info) {
  return (takesCarry(info) || info.is(Operation::Add) || info.is(Operation::Subtract)) &&
         info.semantics.bits == 32;
}

/// For an instruction of the block that takesCarry(). `isPointer`: its result and the register below are next
/// used as an address.
std::optional<WrongCarry> findWrongCarry(const Function& function, const Block& block, InstructionId high,
                                         bool isPointer);

} // namespace wavelens

// Any bit may rightly serve as a carry: compilers count with the result of a compare that way. So a carry is
// wrong only where the registers show that two instructions are the halves of one sum.
#include "analysis/carries.h"

#include "analysis/reaching_writes.h"

namespace wavelens {
namespace {

using enum Operation;
using Cause = WrongCarry::Cause;

/// The halves of a sum are looked for this many instructions apart.
constexpr InstructionId Farthest = 64;

bool subtracts(const OpcodeInfo& info) { return info.is(Subtract) || info.is(SubtractWithBorrow); }

/// Its SCC may well be a condition that was computed in order to be added.
bool makesCondition(const OpcodeInfo& info) {
  return info.semantics.scc == SccEffect::Comparison || info.is(And) || info.is(Or) || info.is(Xor) ||
         info.is(AndNot) || info.is(OrNot);
}

class Halves {
public:
  Halves(const Function& function, const Block& block, InstructionId high)
      : function_(function), program_(function.program()), high_(high),
        first_(high - std::min(high - block.first, Farthest)) {}

  std::optional<WrongCarry> judge(bool isPointer) const {
    const RegRange carry = carryInto(high_);
    if (carry.empty() || resultOf(high_) == Reg::Sgpr0)
      return std::nullopt;
    const bool isScalarSum = infoAt(high_).is(Trait::Salu);
    const InstructionId source = lastWriteOf(carry.first);
    if (source != NoInstruction && addsWords(infoAt(source)) &&
        (resultsPair(source) || sourcePairs(source) > 0)) {
      if (!isPointer && !(isScalarSum && resultsPair(source) && sourcePairs(source) > 0))
        return std::nullopt;
      if (isScalarSum && infoAt(source).semantics.type == Type::Signed)
        return WrongCarry{Cause::Overflow, high_, source, source, carry};
      if (subtracts(infoAt(source)) != subtracts(infoAt(high_)))
        return WrongCarry{Cause::Direction, high_, source, source, carry};
      return std::nullopt;
    }

    const bool isByProduct = isScalarSum && source != NoInstruction && !addsWords(infoAt(source)) &&
                             !makesCondition(infoAt(source));
    const InstructionId low = lastWriteOf(static_cast<Reg>(indexOf(resultOf(high_)) - 1));
    if (low == NoInstruction || !addsWords(infoAt(low)) || !resultsPair(low))
      return isByProduct && (isPointer || addsTwoValues())
                 ? std::optional(WrongCarry{Cause::NoAdd, high_, NoInstruction, source, carry})
                 : std::nullopt;
    // A scalar add that is signed is most often no half of anything.
    const bool isMeantToCarry = isScalarSum && infoAt(low).semantics.type != Type::Signed;
    // Neighbours that are each rounded up by a bit look alike, but each is computed just before its own add.
    const InstructionId before = lastWriteOf(resultOf(high_));
    const bool looksAlike = !takesCarry(infoAt(low)) && (before == NoInstruction || before < low);
    const bool areSourcesWhole = sourcePairs(low) >= (isMeantToCarry ? 1 : 2);
    const bool areHalves = subtracts(infoAt(low)) == subtracts(infoAt(high_)) &&
                           (isPointer || (looksAlike && areSourcesWhole) || (isMeantToCarry && isByProduct));
    if (!areHalves || isCarryRead(low))
      return std::nullopt;
    return WrongCarry{carryOutOf(low).overlaps(carry) ? Cause::Replaced : Cause::NotPassed, high_, low,
                      source, carry};
  }

private:
  const OpcodeInfo& infoAt(InstructionId id) const { return program_.instructions[id].info(); }
  RegRange registers(InstructionId id, Role role) const {
    return program_.registers(program_.instructions[id], role);
  }
  Reg resultOf(InstructionId id) const {
    return registers(id, infoAt(id).is(Trait::Salu) ? Role::Sdst : Role::Vdst).first;
  }
  RegRange vcc() const { return {Reg::VccLo, static_cast<std::uint8_t>(function_.waveSize / 32)}; }

  RegRange carryInto(InstructionId id) const {
    if (infoAt(id).is(Trait::Salu))
      return {Reg::Scc, 1};
    return infoAt(id).has(Role::Src2) ? registers(id, Role::Src2) : vcc();
  }
  RegRange carryOutOf(InstructionId id) const {
    if (infoAt(id).is(Trait::Salu))
      return {Reg::Scc, 1};
    return infoAt(id).writes(Reg::VccLo) ? vcc() : registers(id, Role::Sdst);
  }

  InstructionId lastWriteOf(Reg reg) const {
    for (InstructionId end = high_; end > first_ && infoAt(end - 1).opcode != Opcode::Opaque; --end)
      if (writeOf(function_, end - 1, reg))
        return end - 1;
    return NoInstruction;
  }

  /// It does more than count a bit. LLVM also adds that way in order to keep SCC, and tests the bit at once.
  bool addsTwoValues() const {
    const Instruction& high = program_.instructions[high_];
    return program_.immediate(high, Role::Src0) != 0 && program_.immediate(high, Role::Src1) != 0 &&
           high_ + 1 < function_.end && !infoAt(high_ + 1).is(TestBit);
  }

  /// Then it has gone to its own high half, or is kept in another register.
  bool isCarryRead(InstructionId low) const {
    const RegRange carry = carryOutOf(low);
    bool isRead = false;
    for (InstructionId id = low + 1; id < high_ && !carry.empty(); ++id) {
      function_.forEachAccess(
          id, [&](const Access& a) { isRead |= a.usage.read && a.registers.overlaps(carry); });
      if (writeOf(function_, id, carry.first))
        break;
    }
    return isRead;
  }

  static bool arePair(Reg low, Reg high) {
    return low + 1 == high && (!isScalar(low) || indexOf(low) % 2 == 0);
  }
  bool resultsPair(InstructionId low) const { return arePair(resultOf(low), resultOf(high_)); }
  /// How many sources of the high half are the register after a source of `low`.
  unsigned sourcePairs(InstructionId low) const {
    unsigned count = 0;
    for (const Role upper : {Role::Src0, Role::Src1}) {
      const auto isBelow = [&](Role lower) {
        return !registers(low, lower).empty() && !registers(high_, upper).empty() &&
               arePair(registers(low, lower).first, registers(high_, upper).first);
      };
      count += isBelow(Role::Src0) || isBelow(Role::Src1) ? 1 : 0;
    }
    return count;
  }

  const Function& function_;
  const Program& program_;
  InstructionId high_;
  InstructionId first_;
};

} // namespace

std::optional<WrongCarry> findWrongCarry(const Function& function, const Block& block, InstructionId high,
                                         bool isPointer) {
  return Halves(function, block, high).judge(isPointer);
}

} // namespace wavelens

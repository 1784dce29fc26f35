#include "analysis/word_reach.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens {
namespace {

using enum Operation;

constexpr std::uint32_t Low = 1, High = 2, Both = 3;

bool isAnyOf(Operation operation, std::initializer_list<Operation> all) {
  return llvm::is_contained(all, operation);
}

/// As in `v_xor_b32 v1, v1, v1` or a product with 0. A lane mask that is kept only for inactive lanes counts
/// too.
bool isDiscarded(const Program& program, const Instruction& instruction, Operand own, Operand other) {
  const Semantics& semantics = instruction.info().semantics;
  const bool testsEquality = semantics.isIntegerCompare() && (semantics.comparison == Comparison::Equal ||
                                                              semantics.comparison == Comparison::NotEqual);
  const bool isExec = other.registers().first == Reg::ExecLo;
  return (own == other && (testsEquality || isAnyOf(semantics.operation,
                                                    {Xor, Xnor, Subtract, SubtractWithBorrow, AndNot}))) ||
         (program.immediate(other) == 0 && isAnyOf(semantics.operation, {And, Multiply})) ||
         (isExec && (semantics.operation == Or ||
                     (semantics.operation == AndNot && other == program.operand(instruction, Role::Src1))));
}

/// The result is pieced together from its sources, or is one of them.
bool picksAmongSources(const Semantics& semantics) {
  const Operation last = semantics.operation == Chain ? semantics.second : semantics.operation;
  return isAnyOf(last, {Select, ConditionalMove, InsertField, PermuteBytes, AlignBits, AlignBytes, PackHalves,
                        PackFloats, TruthTable, Min, Max, Median}) ||
         (semantics.operation == Chain && last == Or);
}

Reach reachOfPacked(const Program& program, const Instruction& instruction, int operand, unsigned word) {
  // In a source's modifiers: op_sel and op_sel_hi.
  constexpr unsigned ForLow = 2, ForHigh = 3;
  const std::int64_t modifiers = program.immediate(program.operandsOf(instruction)[operand - 1]).value_or(0);
  const auto picks = [&](unsigned bit) { return (modifiers >> bit & 1) == word; };
  if (instruction.info().is(PackedMove))
    return {!picks(ForLow) ? 0 : operand == instruction.info().operandOf(Role::Src0) ? Low : High};
  return {(picks(ForLow) ? Low : 0) | (picks(ForHigh) ? High : 0)};
}

/// From a pair to a pair. `amount` is the other source, if that is a number.
Reach reachOfWide(const Semantics& semantics, unsigned word, std::optional<std::int64_t> amount) {
  const std::uint32_t own = word == 0 ? Low : High;
  const bool crossesWhole = (amount.value_or(0) & 63) >= 32;
  switch (semantics.operation) {
  case ShiftLeft:
    return crossesWhole ? Reach{word == 0 ? High : 0} : Reach{own, High};
  case ShiftRight:
    return crossesWhole ? Reach{word == 0 ? 0 : Low, word == 0 ? 0 : High} : Reach{own, Low};
  case ExtractField:
    return {word == 0 || !amount || (*amount & 63) + (*amount >> 16 & 0x7F) > 32 ? Both : 0};
  default:
    if (isAnyOf(semantics.operation, {Add, Subtract, Multiply, Chain}))
      return {word == 0 ? Both : High};
    return {isAnyOf(semantics.operation,
                    {Move, And, Or, Xor, AndNot, OrNot, Nand, Nor, Xnor, Not, Select, ConditionalMove})
                ? own
                : Both};
  }
}

} // namespace

Reach reachOf(const Program& program, const Instruction& instruction, const Access& source, unsigned word,
              const Access& result) {
  const OpcodeInfo& info = instruction.info();
  const std::uint32_t all = (std::uint64_t{1} << result.registers.count) - 1;
  const bool isFirst = source.operand >= 0 && source.operand == info.operandOf(Role::Src0);
  const bool isSecond = source.operand >= 0 && source.operand == info.operandOf(Role::Src1);
  const Operand other =
      isFirst || isSecond ? program.operand(instruction, isFirst ? Role::Src1 : Role::Src0) : Operand{};
  if (info.is(Dual)) {
    const int half = source.operand >= info.operandOf(Role::Src0Y) ? 1 : 0;
    if (source.operand >= 0 && half != result.operand)
      return {};
    return source.operand < 0 || picksAmongSources(info.halves[half]) ? Reach{0, all} : Reach{all};
  }
  if ((isFirst || isSecond) &&
      isDiscarded(program, instruction, program.operandsOf(instruction)[source.operand], other))
    return {};
  // The old EXEC is saved whatever the source is.
  if (info.is(SaveExec) && result.operand == 0)
    return {};

  Reach reach{all};
  const bool isSameShape = result.operand == 0 && source.registers.count == result.registers.count;
  if (info.matrix.unit != Matrix::Unit::None && isSameShape && !isFirst && !isSecond)
    reach = {1U << word};
  else if (info.semantics.isPacked && isSameShape && all == Both && info.isSource(source.operand))
    reach = reachOfPacked(program, instruction, source.operand, word);
  else if (isSameShape && all == Both && info.matrix.unit == Matrix::Unit::None)
    reach = reachOfWide(info.semantics, word, program.immediate(other));

  const bool isMasked = info.is(And) && !other.registers().empty() && other.registers().first != Reg::ExecLo;
  const bool isPicked = picksAmongSources(info.semantics) && (isFirst || isSecond || !info.is(Select));
  const bool fillsPart =
      result.usage.partial || result.registers.half != Half::Whole || program.keepsUnusedBytes(instruction);
  return isMasked || isPicked || fillsPart ? Reach{0, reach.surely | reach.perhaps} : reach;
}

} // namespace wavelens

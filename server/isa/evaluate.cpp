#include "isa/evaluate.h"

#include <llvm/Support/MathExtras.h>

namespace wavelens {
namespace {

using enum Operation;
/// Wide enough for the exact result of every operation.
using Exact = __int128;

std::uint64_t lowBits(std::uint64_t value, unsigned bits) {
  return value & llvm::maskTrailingOnes<std::uint64_t>(bits);
}

Exact widened(std::uint64_t value, unsigned bits, bool isSigned) {
  return isSigned ? Exact{llvm::SignExtend64(value, bits)} : Exact{lowBits(value, bits)};
}

std::uint32_t permutedBytes(std::uint64_t bytes, std::uint32_t selectors) {
  std::uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    // 8 to 11 spread the sign of a half, 12 gives zeros, and the rest give ones.
    const unsigned pick = selectors >> shift & 0xFF;
    const bool isOnes = pick > 12 || (pick >= 8 && pick < 12 && (bytes >> ((pick - 8) * 16 + 15) & 1) != 0);
    result |= (pick < 8 ? bytes >> pick * 8 & 0xFF : isOnes ? 0xFF : 0) << shift;
  }
  return result;
}

std::uint64_t byTable(const Sources& s) {
  std::uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if ((s.table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? s.a : ~s.a) & ((row & 2) != 0 ? s.b : ~s.b) & ((row & 1) != 0 ? s.c : ~s.c);
  return result;
}

/// The operations that take their sources as numbers.
std::optional<Exact> arithmetic(Operation operation, Exact a, Exact b, unsigned bits) {
  // clang-format off
  switch (operation) {
  case Move: case SignExtend: return a;
  case Add: case AddWithCarry: return a + b;
  case Subtract: case SubtractWithBorrow: return a - b;
  case Multiply: return static_cast<Exact>(static_cast<unsigned __int128>(a) * static_cast<unsigned __int128>(b));
  case MultiplyHigh: return a * b >> 32;
  case Min: return std::min(a, b);
  case Max: return std::max(a, b);
  case Abs: return a < 0 ? -a : a;
  case ShiftLeft: return a << (b & (bits - 1));
  case ShiftRight: return a >> (b & (bits - 1));
  case And: return a & b;
  case Or: return a | b;
  case Xor: return a ^ b;
  case AndNot: return a & ~b;
  case OrNot: return a | ~b;
  case NotAnd: return ~a & b;
  case NotOr: return ~a | b;
  case Nand: return ~(a & b);
  case Nor: return ~(a | b);
  case Xnor: return ~(a ^ b);
  case Not: return ~a;
  default: return std::nullopt;
  }
  // clang-format on
}

/// The operations that take their sources as rows of bits.
std::optional<std::uint64_t> bitwise(const Semantics& semantics, const Sources& s) {
  const unsigned bits = semantics.bits, last = bits - 1;
  const std::uint64_t a = lowBits(s.a, semantics.sourceBits), both = s.a << 32 | lowBits(s.b, 32);
  switch (semantics.operation) {
  case ExtractField: {
    const unsigned width = std::min<unsigned>(semantics.isScalar ? s.b >> 16 & 0x7F : s.c & last, bits);
    const bool isSigned = semantics.type == Type::Signed;
    return width == 0 ? 0 : widened(widened(a, bits, isSigned) >> (s.b & last), width, isSigned);
  }
  case CountLeadingZeros:
    if (semantics.type == Type::Signed)
      return std::nullopt;
    return a == 0 ? ~0U : semantics.sourceBits - std::bit_width(a);
    // clang-format off
  case Select: return s.flag ? s.a : s.b;
  case ConditionalMove: return s.flag ? s.a : s.c;
  case Reverse: return llvm::reverseBits(a) >> (64 - bits);
  case ClearBit: return s.c & ~(std::uint64_t{1} << (s.a & last));
  case SetBit: return s.c | std::uint64_t{1} << (s.a & last);
  case InsertField: return (s.a & s.b) | (~s.a & s.c);
  case FieldMask: return lowBits(~std::uint64_t{0}, s.a & last) << (s.b & last);
  case CountBits: return std::popcount(a) + s.b;
  case CountLowLanes: return std::popcount(lowBits(a, s.c)) + s.b;
  case CountHighLanes: return std::popcount(lowBits(a << 32, s.c)) + s.b;
  case FindLowestBit: return a == 0 ? ~0U : std::countr_zero(a);
  case PermuteBytes: return permutedBytes(both, s.c);
  case AlignBits: return both >> (s.c & 31);
  case AlignBytes: return both >> (s.c & 3) * 8;
  case PackHalves: return lowBits(s.a >> (semantics.variant & 1) * 16, 16) | s.b >> (semantics.variant & 2) * 8 << 16;
  case TruthTable: return byTable(s);
  default: return std::nullopt;
  }
  // clang-format on
}

} // namespace

std::optional<Outcome> evaluate(const Semantics& semantics, Sources s) {
  const Operation operation = semantics.operation;
  const bool isSigned = semantics.type == Type::Signed;
  const unsigned bits = semantics.bits;
  if (semantics.type == Type::Float)
    return std::nullopt;
  if (semantics.isReversed)
    std::swap(s.a, s.b);
  if (operation == Chain && semantics.isScalar)
    s = {s.a, semantics.variant, s.b};
  const Exact a = widened(s.a, semantics.sourceBits, isSigned),
              b = widened(s.b, semantics.sourceBits, isSigned), c = widened(s.c, bits, isSigned);
  if (operation == Compare || operation == TestBit) {
    const Exact left = operation == Compare ? a : a >> (b & (bits - 1)) & 1,
                right = operation == Compare ? b : 0;
    const Comparison found = left < right    ? Comparison::Less
                             : left == right ? Comparison::Equal
                                             : Comparison::Greater;
    return Outcome{0, (static_cast<unsigned>(semantics.comparison) & static_cast<unsigned>(found)) != 0};
  }
  std::optional<Exact> exact = arithmetic(operation == Chain ? semantics.first : operation, a, b, bits);
  if (operation == Chain)
    exact = arithmetic(semantics.second, semantics.second == Add ? *exact : widened(*exact, bits, isSigned),
                       c, bits);
  else if (operation == Median)
    exact = std::clamp(c, std::min(a, b), std::max(a, b));
  else if (s.flag && (operation == AddWithCarry || operation == SubtractWithBorrow))
    *exact += operation == AddWithCarry ? 1 : -1;
  else if (!exact)
    exact = bitwise(semantics, s);
  if (!exact)
    return std::nullopt;
  const std::uint64_t value = lowBits(*exact, bits);
  if (semantics.scc == SccEffect::IsNonZero)
    return Outcome{value, value != 0};
  return Outcome{value, operation == Min   ? a < b
                        : operation == Max ? a > b
                                           : *exact != widened(value, bits, isSigned)};
}

} // namespace wavelens

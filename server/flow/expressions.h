// The values that branches test, as expressions over the registers at one point of a path. Equal expressions
// share one id, so that two tests of one condition are recognised, however each was computed.
#pragma once

#include "program/program.h"

#include <unordered_map>

namespace wavelens::flow {

using ExpressionId = std::uint32_t;
/// A value that we do not follow. Whatever is computed from it is unknown too.
constexpr ExpressionId UnknownValue = 0;

/// The values from `low` to `high`, which may wrap around. One form serves equality and both kinds of order.
struct Interval {
  std::uint32_t low = 0;
  std::uint32_t high = 0;

  bool contains(std::uint32_t value) const { return value - low <= high - low; }
  bool contains(Interval other) const {
    return isEverything() || (other.low - low <= other.high - low && contains(other.high));
  }
  bool isEverything() const { return high + 1 == low; }
  Interval complement() const { return {high + 1, low - 1}; }
  bool operator==(const Interval&) const = default;
};

constexpr Interval Zero{0, 0};
constexpr Interval NonZero{1, ~0U};

/// A pair of registers counts as one value, held by its first register.
struct Expression {
  enum class Kind : std::uint8_t {
    Unknown,
    Constant,
    Register,
    /// The Operation `number` on unsigned operands: a sum, a difference, `And`, `Or` or a shift to the right.
    Arithmetic,
    /// 0, 1 or 2 as the first operand is less than, equal to or greater than the second.
    OrderUnsigned,
    OrderSigned,
    /// 1 if the operand is in `interval`, else 0.
    Within,
    /// The second operand if the first is not 0, else the third.
    Select,
    /// What the opcode `number` computes from the operands.
    Other,
  };

  Kind kind = Kind::Unknown;
  /// A constant, a register, an operation or an opcode.
  std::uint32_t number = 0;
  Interval interval;
  /// UnknownValue past the last.
  std::array<ExpressionId, 3> operands{};

  bool is(Operation operation) const {
    return kind == Kind::Arithmetic && static_cast<Operation>(number) == operation;
  }
  bool operator==(const Expression&) const = default;
};

class Expressions {
public:
  Expressions(const Program& program, unsigned waveSize) : program_(program), waveSize_(waveSize) {}

  const Expression& operator[](ExpressionId id) const { return entries_[id].expression; }
  std::optional<std::uint32_t> constantOf(ExpressionId id) const;
  ExpressionId read(Reg reg);

  /// A filter: an expression can depend on a register only if their masks meet.
  static std::uint64_t maskOf(RegRange registers);
  std::uint64_t maskOf(ExpressionId id) const { return entries_[id].registers; }

  std::uint64_t writtenBy(InstructionId id) const;

  /// The value that `id` has after an instruction, in terms of the registers before it. `written` is
  /// from writtenBy().
  ExpressionId before(InstructionId instruction, std::uint64_t written, ExpressionId id);

private:
  using Kind = Expression::Kind;

  struct Entry {
    Expression expression;
    std::uint64_t registers = 0;
    unsigned size = 1;
  };

  struct Hash {
    std::size_t operator()(const Expression& expression) const;
  };

  ExpressionId intern(const Expression& expression);
  ExpressionId make(Expression expression);
  ExpressionId constant(std::uint32_t value) { return intern({Kind::Constant, value}); }
  ExpressionId binary(Operation operation, ExpressionId a, ExpressionId b);
  ExpressionId within(ExpressionId value, Interval interval);
  ExpressionId select(ExpressionId condition, ExpressionId ifSet, ExpressionId ifClear);
  ExpressionId order(Kind kind, ExpressionId a, ExpressionId b);
  ExpressionId compare(Comparison relation, bool isSigned, ExpressionId a, ExpressionId b);

  /// What an instruction leaves in a register, which it may not write at all.
  ExpressionId valueAfter(InstructionId id, Reg reg);
  std::vector<ExpressionId> sourcesOf(const Instruction& instruction);
  ExpressionId resultOf(const Instruction& instruction);
  ExpressionId conditionCodeOf(const Instruction& instruction);

  const Program& program_;
  unsigned waveSize_;
  std::vector<Entry> entries_{Entry{}};
  std::unordered_map<Expression, ExpressionId, Hash> ids_;
  /// For each register, once it has been read.
  std::vector<ExpressionId> registers_;
};

} // namespace wavelens::flow

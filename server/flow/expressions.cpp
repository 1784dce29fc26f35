#include "flow/expressions.h"

#include "isa/evaluate.h"

namespace wavelens::flow {
namespace {

using Kind = Expression::Kind;

/// Conditions that branches share are short, and the bound keeps every walk over an expression short too.
constexpr unsigned LargestExpression = 24;
constexpr std::uint32_t SignBit = 1U << 31;
constexpr std::uint32_t AllLanes = ~0U;

unsigned arityOf(const Expression& expression) {
  switch (expression.kind) {
  case Kind::Unknown:
  case Kind::Constant:
  case Kind::Register:
    return 0;
  case Kind::Within:
    return 1;
  case Kind::Select:
    return 3;
  default:
    return 2;
  }
}

/// SCC is written all the time and VGPRs are seldom tested, so neither shares a bit with the SGPRs.
unsigned bitOf(Reg reg) {
  constexpr unsigned SgprBits = 59, VgprBits = 4;
  if (reg == Reg::Scc)
    return SgprBits + VgprBits;
  return isScalar(reg) ? indexOf(reg) % SgprBits : SgprBits + indexOf(reg) % VgprBits;
}

/// A pair of registers is one value here, which has no sign.
bool isFollowedCompare(const Semantics& semantics) {
  return semantics.isIntegerCompare() &&
         (semantics.bits == 32 || (semantics.isWide() && semantics.type == Type::Unsigned));
}

} // namespace

std::optional<std::uint32_t> Expressions::constantOf(ExpressionId id) const {
  const Expression& expression = (*this)[id];
  return expression.kind == Kind::Constant ? std::optional(expression.number) : std::nullopt;
}

std::uint64_t Expressions::maskOf(RegRange registers) {
  std::uint64_t mask = 0;
  for (unsigned i = 0; i < registers.count; ++i)
    mask |= std::uint64_t{1} << bitOf(registers[i]);
  return mask;
}

std::uint64_t Expressions::writtenBy(InstructionId id) const {
  std::uint64_t written = 0;
  program_.forEachAccess(program_.instructions[id], waveSize_, [&](const Access& access) {
    if (access.usage.written)
      written |= maskOf(access.registers);
  });
  return written;
}

ExpressionId Expressions::read(Reg reg) {
  registers_.resize(RegCount, UnknownValue);
  ExpressionId& id = registers_[indexOf(reg)];
  if (id == UnknownValue)
    id = intern({Kind::Register, indexOf(reg)});
  return id;
}

std::size_t Expressions::Hash::operator()(const Expression& expression) const {
  constexpr std::size_t Multiplier = 1'000'003;
  auto hash = static_cast<std::size_t>(expression.kind);
  const auto [a, b, c] = expression.operands;
  for (const std::uint32_t part :
       {expression.number, expression.interval.low, expression.interval.high, a, b, c})
    hash = hash * Multiplier + part;
  return hash;
}

ExpressionId Expressions::intern(const Expression& expression) {
  Entry entry{expression};
  if (expression.kind == Kind::Register)
    entry.registers = maskOf(RegRange{static_cast<Reg>(expression.number), 1});
  for (unsigned i = 0; i < arityOf(expression); ++i) {
    if (expression.operands[i] == UnknownValue)
      return UnknownValue;
    entry.registers |= entries_[expression.operands[i]].registers;
    entry.size += entries_[expression.operands[i]].size;
  }
  if (entry.size > LargestExpression)
    return UnknownValue;
  const auto [found, isNew] = ids_.try_emplace(expression, entries_.size());
  if (isNew)
    entries_.push_back(entry);
  return found->second;
}

ExpressionId Expressions::make(Expression expression) {
  const auto [a, b, c] = expression.operands;
  switch (expression.kind) {
  case Kind::Within:
    return within(a, expression.interval);
  case Kind::Select:
    return select(a, b, c);
  case Kind::Other:
    return intern(expression);
  case Kind::Arithmetic:
    return binary(static_cast<Operation>(expression.number), a, b);
  default:
    return order(expression.kind, a, b);
  }
}

ExpressionId Expressions::binary(Operation operation, ExpressionId a, ExpressionId b) {
  const bool commutes =
      operation == Operation::Add || operation == Operation::And || operation == Operation::Or;
  if (commutes && (constantOf(a) || (!constantOf(b) && a > b)))
    std::swap(a, b);
  const std::optional<std::uint32_t> left = constantOf(a), right = constantOf(b);
  if (left && right)
    return constant(evaluate({operation}, {*left, *right})->value);
  if (right && operation == Operation::Subtract)
    return binary(Operation::Add, a, constant(-*right));
  if (right && operation == Operation::And && (*right == 0 || *right == AllLanes))
    return *right == 0 ? b : a;
  if (right == 0U &&
      (operation == Operation::Add || operation == Operation::Or || operation == Operation::ShiftRight))
    return a;
  if (a == b && (operation == Operation::And || operation == Operation::Or))
    return a;
  const Expression inner = (*this)[a];
  if (right && operation == Operation::Add && inner.is(Operation::Add) && constantOf(inner.operands[1]))
    return binary(operation, inner.operands[0], binary(operation, inner.operands[1], b));
  return intern({Kind::Arithmetic, static_cast<std::uint32_t>(operation), {}, {a, b}});
}

ExpressionId Expressions::within(ExpressionId value, Interval interval) {
  if (const std::optional<std::uint32_t> known = constantOf(value))
    return constant(interval.contains(*known) ? 1 : 0);
  return intern({Kind::Within, 0, interval, {value}});
}

ExpressionId Expressions::select(ExpressionId condition, ExpressionId ifSet, ExpressionId ifClear) {
  if (const std::optional<std::uint32_t> known = constantOf(condition))
    return *known != 0 ? ifSet : ifClear;
  return intern({Kind::Select, 0, {}, {condition, ifSet, ifClear}});
}

ExpressionId Expressions::order(Kind kind, ExpressionId a, ExpressionId b) {
  if (!constantOf(a) || !constantOf(b))
    return intern({kind, 0, {}, {a, b}});
  const std::uint32_t sign = kind == Kind::OrderSigned ? SignBit : 0;
  return constant(a == b ? 1 : (*constantOf(a) ^ sign) < (*constantOf(b) ^ sign) ? 0 : 2);
}

ExpressionId Expressions::compare(Comparison relation, bool isSigned, ExpressionId a, ExpressionId b) {
  // By Comparison, from Less to GreaterOrEqual.
  constexpr std::array<Interval, 6> Orders{{{0, 0}, {1, 1}, {0, 1}, {2, 2}, {2, 0}, {1, 2}}};
  if (relation == Comparison::Never || relation == Comparison::Always)
    return UnknownValue;
  const bool signMatters = isSigned && relation != Comparison::Equal && relation != Comparison::NotEqual;
  return within(order(signMatters ? Kind::OrderSigned : Kind::OrderUnsigned, a, b),
                Orders[static_cast<std::size_t>(relation) - 1]);
}

ExpressionId Expressions::before(InstructionId instruction, std::uint64_t written, ExpressionId id) {
  if ((maskOf(id) & written) == 0)
    return id;
  Expression expression = (*this)[id];
  if (expression.kind == Kind::Register)
    return valueAfter(instruction, static_cast<Reg>(expression.number));
  const std::array<ExpressionId, 3> old = expression.operands;
  for (unsigned i = 0; i < arityOf(expression); ++i)
    expression.operands[i] = before(instruction, written, old[i]);
  return expression.operands == old ? id : make(expression);
}

ExpressionId Expressions::valueAfter(InstructionId id, Reg reg) {
  const Instruction& instruction = program_.instructions[id];
  std::optional<Access> write;
  program_.forEachAccess(instruction, waveSize_, [&](const Access& access) {
    if (access.usage.written && access.registers.contains(reg))
      write = access;
  });
  if (!write)
    return read(reg);
  if (reg == Reg::Scc)
    return conditionCodeOf(instruction);
  const bool isResult = write->operand == 0 || (instruction.info().is(Trait::Vopc) && reg == Reg::VccLo);
  const bool isFollowed = isResult && write->registers.first == reg && !instruction.info().indexesRegisters;
  return isFollowed ? resultOf(instruction) : UnknownValue;
}

std::vector<ExpressionId> Expressions::sourcesOf(const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  const std::span<const Operand> operands = program_.operandsOf(instruction);
  const bool extendsSign = info.is(Trait::Sopk) && info.semantics.type != Type::Unsigned;
  std::vector<ExpressionId> sources;
  for (int i = 0; i < static_cast<int>(std::min(operands.size(), info.usage.size())); ++i) {
    const std::optional<std::int64_t> number = program_.immediate(operands[i]);
    if (info.is(Trait::Valu) && i != info.operandOf(Role::Src0) && i != info.operandOf(Role::Src1)) {
      // A modifier changes what the sources mean.
      if (number.value_or(0) != 0)
        return {};
    } else if (number) {
      sources.push_back(constant(extendsSign ? static_cast<std::int16_t>(*number) : *number));
    } else if (!info.usage[i].written) {
      const RegRange registers = operands[i].registers();
      sources.push_back(registers.empty() || (registers.first > Reg::ExecHi && isScalar(registers.first))
                            ? UnknownValue
                            : read(registers.first));
    }
  }
  return sources;
}

ExpressionId Expressions::resultOf(const Instruction& instruction) {
  using enum Operation;
  const OpcodeInfo& info = instruction.info();
  const Semantics& semantics = info.semantics;
  const bool copies = info.is(Move) || info.is(ReadFirstLane);
  const bool isCompare = info.is(Trait::Valu) && info.is(Compare) && !info.writes(Reg::ExecLo);
  if (info.is(Select) && info.is(Trait::Valu) && !info.shufflesSources() && semantics.bits == 32) {
    const std::vector<ExpressionId> choices = sourcesOf(instruction);
    const RegRange mask = info.has(Role::Src2) ? program_.registers(instruction, Role::Src2) : Vcc;
    return choices.size() == 2 && !mask.empty() ? select(read(mask.first), choices[1], choices[0])
                                                : UnknownValue;
  }
  if (!info.is(Trait::Salu) && !isCompare && !copies)
    return UnknownValue;
  const std::vector<ExpressionId> sources = sourcesOf(instruction);
  if (sources.size() == 1 && copies)
    return sources[0];
  if (sources.size() == 1 && info.is(ConditionalMove))
    return select(read(Reg::Scc), sources[0], read(program_.operandsOf(instruction)[0].registers().first));
  if (sources.size() != 2 || info.is(AddWithCarry) || info.is(SubtractWithBorrow))
    return UnknownValue;
  const ExpressionId a = sources[0], b = sources[1], exec = read(Reg::ExecLo);
  if (isCompare && isFollowedCompare(semantics))
    return select(compare(semantics.comparison, semantics.type == Type::Signed, a, b), constant(AllLanes),
                  constant(0));
  if (info.is(Select))
    return select(read(Reg::Scc), a, b);
  // A branch on a lane mask first limits it to the active lanes, in which it is the same.
  if (info.is(And) && (a == exec || b == exec))
    return a == exec ? b : a;
  if (info.is(AndNot) && a == exec)
    return select(b, constant(0), constant(AllLanes));
  if (info.is(And) || info.is(Or) || ((info.is(Add) || info.is(Subtract)) && !semantics.isWide()) ||
      (info.is(ShiftRight) && semantics.type != Type::Signed))
    return binary(semantics.operation, a, b);
  return intern({Kind::Other, static_cast<std::uint32_t>(instruction.opcode), {}, {a, b}});
}

ExpressionId Expressions::conditionCodeOf(const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  const Semantics& semantics = info.semantics;
  if (semantics.scc == SccEffect::IsNonZero)
    return within(resultOf(instruction), NonZero);
  const std::vector<ExpressionId> sources = sourcesOf(instruction);
  if (sources.size() != 2)
    return UnknownValue;
  const ExpressionId a = sources[0], b = sources[1];
  if (isFollowedCompare(semantics))
    return compare(semantics.comparison, semantics.type == Type::Signed, a, b);
  if (info.is(Operation::Subtract) && semantics.type == Type::Unsigned)
    return compare(Comparison::Less, false, a, b);
  if (info.is(Operation::TestBit) && !semantics.isWide()) {
    const std::optional<std::uint32_t> index = constantOf(b);
    const ExpressionId bit = index ? binary(Operation::And, a, constant(1U << *index % 32))
                                   : binary(Operation::And, binary(Operation::ShiftRight, a, b), constant(1));
    return within(bit, semantics.comparison == Comparison::Equal ? Zero : NonZero);
  }
  return info.is(Trait::Sopc)
             ? intern({Kind::Other, static_cast<std::uint32_t>(instruction.opcode), {}, {a, b}})
             : UnknownValue;
}

} // namespace wavelens::flow

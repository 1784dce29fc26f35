#include "timing/expressions.h"

#include "text/strings.h"

#include <map>

namespace wavelens::timing {
namespace {

using Operation = Expression::Operation;

/// Conditions that branches share are short, and the bound keeps every walk over an expression short too.
constexpr unsigned LargestExpression = 24;
constexpr std::uint32_t SignBit = 1U << 31;
constexpr std::uint32_t AllLanes = ~0U;

unsigned arityOf(const Expression& expression) {
  switch (expression.operation) {
  case Operation::Unknown:
  case Operation::Constant:
  case Operation::Register:
    return 0;
  case Operation::Within:
    return 1;
  case Operation::Select:
    return 3;
  default:
    return 2;
  }
}

std::optional<std::uint32_t> fold(Operation operation, std::uint32_t a, std::uint32_t b) {
  const auto order = [](std::uint32_t x, std::uint32_t y) { return x < y ? 0U : x == y ? 1U : 2U; };
  switch (operation) {
  case Operation::Add:
    return a + b;
  case Operation::Subtract:
    return a - b;
  case Operation::And:
    return a & b;
  case Operation::Or:
    return a | b;
  case Operation::ShiftRight:
    return a >> (b % 32);
  case Operation::OrderUnsigned:
    return order(a, b);
  case Operation::OrderSigned:
    return order(a ^ SignBit, b ^ SignBit);
  default:
    return std::nullopt;
  }
}

/// "add" and "u32" of "s_add_co_u32"; "cmp_lt" and "i32" of "s_cmp_lt_i32".
std::pair<std::string_view, std::string_view> splitMnemonic(std::string_view mnemonic) {
  const std::size_t last = mnemonic.rfind('_');
  if (last == std::string_view::npos || last < 2)
    return {};
  std::string_view verb = mnemonic.substr(2, last - 2);
  if (verb.ends_with("_co"))
    verb.remove_suffix(3);
  return {verb, mnemonic.substr(last + 1)};
}

/// SCC is written all the time and VGPRs are seldom tested, so neither shares a bit with the SGPRs.
unsigned bitOf(Reg reg) {
  constexpr unsigned SgprBits = 59, VgprBits = 4;
  if (reg == Reg::Scc)
    return SgprBits + VgprBits;
  return isScalar(reg) ? indexOf(reg) % SgprBits : SgprBits + indexOf(reg) % VgprBits;
}

bool isInteger(std::string_view type) { return isOneOf(type, {"i32", "u32", "u64"}); }

} // namespace

std::optional<std::uint32_t> Expressions::constantOf(ExpressionId id) const {
  const Expression& expression = (*this)[id];
  return expression.operation == Operation::Constant ? std::optional(expression.number) : std::nullopt;
}

std::uint64_t Expressions::maskOf(RegRange registers) {
  std::uint64_t mask = 0;
  for (unsigned i = 0; i < registers.count; ++i)
    mask |= std::uint64_t{1} << bitOf(registers[i]);
  return mask;
}

std::uint64_t Expressions::writtenBy(InstructionId id) const {
  std::uint64_t written = 0;
  code_.program.forEachAccess(code_[id], code_.function.waveSize, [&](const Access& access) {
    if (access.usage.written)
      written |= maskOf(access.registers);
  });
  return written;
}

ExpressionId Expressions::read(Reg reg) {
  registers_.resize(RegCount, UnknownValue);
  ExpressionId& id = registers_[indexOf(reg)];
  if (id == UnknownValue)
    id = intern({Operation::Register, indexOf(reg)});
  return id;
}

std::size_t Expressions::Hash::operator()(const Expression& expression) const {
  constexpr std::size_t Multiplier = 1'000'003;
  auto hash = static_cast<std::size_t>(expression.operation);
  const auto [a, b, c] = expression.operands;
  for (const std::uint32_t part :
       {expression.number, expression.interval.low, expression.interval.high, a, b, c})
    hash = hash * Multiplier + part;
  return hash;
}

ExpressionId Expressions::intern(const Expression& expression) {
  Entry entry{expression};
  if (expression.operation == Operation::Register)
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
  switch (expression.operation) {
  case Operation::Within:
    return within(a, expression.interval);
  case Operation::Select:
    return select(a, b, c);
  case Operation::Other:
    return intern(expression);
  default:
    return binary(expression.operation, a, b);
  }
}

ExpressionId Expressions::binary(Operation operation, ExpressionId a, ExpressionId b) {
  const bool commutes =
      operation == Operation::Add || operation == Operation::And || operation == Operation::Or;
  if (commutes && (constantOf(a) || (!constantOf(b) && a > b)))
    std::swap(a, b);
  const std::optional<std::uint32_t> left = constantOf(a), right = constantOf(b);
  if (left && right)
    return constant(*fold(operation, *left, *right));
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
  if (right && operation == Operation::Add && inner.operation == Operation::Add &&
      constantOf(inner.operands[1]))
    return binary(operation, inner.operands[0], binary(operation, inner.operands[1], b));
  return intern({operation, 0, {}, {a, b}});
}

ExpressionId Expressions::within(ExpressionId value, Interval interval) {
  if (const std::optional<std::uint32_t> known = constantOf(value))
    return constant(interval.contains(*known) ? 1 : 0);
  return intern({Operation::Within, 0, interval, {value}});
}

ExpressionId Expressions::select(ExpressionId condition, ExpressionId ifSet, ExpressionId ifClear) {
  if (const std::optional<std::uint32_t> known = constantOf(condition))
    return *known != 0 ? ifSet : ifClear;
  return intern({Operation::Select, 0, {}, {condition, ifSet, ifClear}});
}

ExpressionId Expressions::compare(std::string_view relation, bool isSigned, ExpressionId a, ExpressionId b) {
  static const std::map<std::string_view, Interval> Orders{{"lt", {0, 0}}, {"le", {0, 1}}, {"eq", {1, 1}},
                                                           {"ge", {1, 2}}, {"gt", {2, 2}}, {"lg", {2, 0}},
                                                           {"ne", {2, 0}}};
  const auto order = Orders.find(relation);
  if (order == Orders.end())
    return UnknownValue;
  const bool signMatters = isSigned && !isOneOf(relation, {"eq", "lg", "ne"});
  return within(binary(signMatters ? Operation::OrderSigned : Operation::OrderUnsigned, a, b), order->second);
}

ExpressionId Expressions::before(InstructionId instruction, std::uint64_t written, ExpressionId id) {
  if ((maskOf(id) & written) == 0)
    return id;
  Expression expression = (*this)[id];
  if (expression.operation == Operation::Register)
    return valueAfter(instruction, static_cast<Reg>(expression.number));
  const std::array<ExpressionId, 3> old = expression.operands;
  for (unsigned i = 0; i < arityOf(expression); ++i)
    expression.operands[i] = before(instruction, written, old[i]);
  return expression.operands == old ? id : make(expression);
}

ExpressionId Expressions::valueAfter(InstructionId id, Reg reg) {
  const Instruction& instruction = code_[id];
  std::optional<Access> write;
  code_.program.forEachAccess(instruction, code_.function.waveSize, [&](const Access& access) {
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
  const std::span<const Operand> operands = code_.program.operandsOf(instruction);
  const bool extendsSign = info.is(Trait::Sopk) && !info.mnemonic.ends_with("u32");
  std::vector<ExpressionId> sources;
  for (int i = 0; i < static_cast<int>(std::min(operands.size(), info.usage.size())); ++i) {
    const std::optional<std::int64_t> number = code_.program.immediate(operands[i]);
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
  const OpcodeInfo& info = instruction.info();
  const auto [verb, type] = splitMnemonic(info.mnemonic);
  const bool isCompare = info.is(Trait::Valu) && verb.starts_with("cmp_");
  if (!info.is(Trait::Salu) && !isCompare && !isOneOf(verb, {"mov", "readfirstlane"}))
    return UnknownValue;
  const std::vector<ExpressionId> sources = sourcesOf(instruction);
  if (sources.size() == 1 && isOneOf(verb, {"mov", "movk", "readfirstlane"}))
    return sources[0];
  if (sources.size() == 1 && isOneOf(verb, {"cmov", "cmovk"}))
    return select(read(Reg::Scc), sources[0],
                  read(code_.program.operandsOf(instruction)[0].registers().first));
  if (sources.size() != 2 || isOneOf(verb, {"addc", "subb", "add_co_ci", "sub_co_ci"}))
    return UnknownValue;
  const ExpressionId a = sources[0], b = sources[1], exec = read(Reg::ExecLo);
  if (isCompare && isInteger(type))
    return select(compare(verb.substr(verb.find('_') + 1), type[0] == 'i', a, b), constant(AllLanes),
                  constant(0));
  if (verb == "cselect")
    return select(read(Reg::Scc), a, b);
  // A branch on a lane mask first limits it to the active lanes, in which it is the same.
  if (verb == "and" && (a == exec || b == exec))
    return a == exec ? b : a;
  if (isOneOf(verb, {"andn2", "and_not1"}) && a == exec)
    return select(b, constant(0), constant(AllLanes));
  static const std::map<std::string_view, Operation> Operations{
      {"add", Operation::Add}, {"addk", Operation::Add}, {"sub", Operation::Subtract},
      {"and", Operation::And}, {"or", Operation::Or},    {"lshr", Operation::ShiftRight}};
  if (const auto found = Operations.find(verb); found != Operations.end() && type[0] != 'f')
    return binary(found->second, a, b);
  return intern({Operation::Other, static_cast<std::uint32_t>(instruction.opcode), {}, {a, b}});
}

ExpressionId Expressions::conditionCodeOf(const Instruction& instruction) {
  const auto [verb, type] = splitMnemonic(instruction.info().mnemonic);
  if (isOneOf(verb, {"and", "or", "xor", "andn2", "and_not1", "lshl", "lshr", "ashr", "bfe"}))
    return within(resultOf(instruction), NonZero);
  const std::vector<ExpressionId> sources = sourcesOf(instruction);
  if (sources.size() != 2)
    return UnknownValue;
  const ExpressionId a = sources[0], b = sources[1];
  if (startsWithAny(verb, {"cmp_", "cmpk_"}) && isInteger(type))
    return compare(verb.substr(verb.find('_') + 1), type[0] == 'i', a, b);
  if (verb == "sub" && type == "u32")
    return compare("lt", false, a, b);
  if (verb.starts_with("bitcmp") && type == "b32") {
    const std::optional<std::uint32_t> index = constantOf(b);
    const ExpressionId bit = index ? binary(Operation::And, a, constant(1U << *index % 32))
                                   : binary(Operation::And, binary(Operation::ShiftRight, a, b), constant(1));
    return within(bit, verb.ends_with('1') ? NonZero : Zero);
  }
  if (instruction.info().is(Trait::Sopc))
    return intern({Operation::Other, static_cast<std::uint32_t>(instruction.opcode), {}, {a, b}});
  return UnknownValue;
}

} // namespace wavelens::timing

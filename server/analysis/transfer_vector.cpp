// Vector instructions, as far as addresses and saved scalars pass through them.
#include "analysis/transfer.h"

namespace wavelens {
namespace {

using Kind = Value::Kind;
using enum Operation;

/// Source modifiers and clamping make an integer operation something else.
bool isPlain(const Program& program, const Instruction& instruction) {
  if (!instruction.info().is(Trait::Vop3))
    return true;
  const OpcodeInfo& info = instruction.info();
  const std::span<const Operand> operands = program.operandsOf(instruction);
  for (int i = 0; i < instruction.operandCount; ++i)
    if (!info.isSource(i) && program.immediate(operands[i]).value_or(0) != 0)
      return false;
  return true;
}

/// Only what serves as an address, or is worth showing, is followed through arithmetic.
Value ifUseful(Value value) { return value.is(Kind::Derived) && !value.isStackAddress() ? Value{} : value; }

Value staleIfEither(Value result, Value a, Value b) {
  return result.isKnown() && (a.has(Value::Stale) || b.has(Value::Stale)) ? result.with(Value::Stale)
                                                                          : result;
}

} // namespace

void Transfer::applyVector(InstructionId id, State& state) const {
  const Instruction& instruction = program_.instructions[id];
  const Semantics& operation = instruction.info().semantics;
  const std::span<const Operand> operands = program_.operandsOf(instruction);
  const RegRange destination = operands[0].registers();
  if (destination.empty() || !isPlain(program_, instruction))
    return forgetWrites(instruction, state);

  if (operation.operation == Dual) {
    const auto& [first, second] = instruction.info().halves;
    const bool hasModifiers = instruction.info().is(Trait::Vopd3);
    const Value x = first.operation == Move && !hasModifiers ? read(id, operands[2], state) : Value{};
    const Value y = second.operation == Move && !hasModifiers ? read(id, operands.back(), state) : Value{};
    forgetWrites(instruction, state);
    write(destination.first, x, state);
    return write(operands[1].registers().first, y, state);
  }

  const Operand source = program_.operand(instruction, Role::Src0);
  const Value a = read(id, source, state, 0, operation.isWide() ? 2 : 1);
  const Value b = read(id, Role::Src1, state);
  const bool namesLane = b.is(Kind::Constant);
  const std::uint32_t lane = b.offset % conventions_.waveSize;
  Value result;
  std::vector<LaneValue> copied;
  switch (operation.operation) {
  case WriteLane:
    if (!namesLane)
      break;
    state.setLane(containerOf(destination.first), LaneValue::AllLanes, {});
    return state.setLane(containerOf(destination.first), lane, a);
  case ReadLane:
    result = namesLane ? state.lane(containerOf(source.registers().first), lane) : Value{};
    break;
  case ReadFirstLane:
    result = !a.has(Value::Stale) ? a : a.is(Kind::Derived) ? a.without(Value::Stale) : Value{};
    break;
  case Move:
    result = a;
    if (!source.registers().empty() && !isScalar(source.registers().first))
      copied = state.contents(containerOf(source.registers().first));
    break;
  case Add:
    result = staleIfEither(ifUseful(add(a, b)), a, b);
    break;
  case ShiftRight:
    result = staleIfEither(operation.isReversed ? shiftRight(b, a) : shiftRight(a, b), a, b);
    break;
  default:
    for (const Value addend : {a, b, read(id, Role::Src2, state)})
      if (addend.isStackAddress())
        result = add(addend, {});
  }
  const Value high =
      operation.operation == Move && operation.isWide() ? read(id, source, state, 1, 2) : Value{};
  forgetWrites(instruction, state);
  write(destination.first, result, state);
  if (destination.count == 2)
    write(destination[1], high, state);
  for (const LaneValue& entry : copied)
    if (entry.lane != LaneValue::AllLanes)
      state.setLane(containerOf(destination.first), entry.lane, entry.value);
}

} // namespace wavelens

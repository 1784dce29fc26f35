// The scalar ALU.
#include "analysis/transfer.h"

#include "isa/evaluate.h"

#include <algorithm>
#include <bit>

namespace wavelens {
namespace {

using Kind = Value::Kind;
using enum Operation;

constexpr std::uint32_t AllOnes = ~0U;
constexpr unsigned HardwareRegisterMask = 0x3F;
constexpr unsigned FlatScratchLowId = 20;
constexpr unsigned FlatScratchHighId = 21;
/// hwreg(HW_REG_HW_ID2, 8, 2): the micro-engine, which is 0 on the graphics queue.
constexpr std::uint16_t MicroEngineField = 24 | 8 << 6 | 1 << 11;

bool bothConstant(Value a, Value b) { return a.is(Kind::Constant) && b.is(Kind::Constant); }

Value inverted(Value value) { return value.is(Kind::Constant) ? Value::constant(~value.offset) : Value{}; }

/// The SRSRC stays what it is when fields beside its address are changed, as wave32 code does.
bool hasFields(Value value) {
  return value.is(Kind::Srsrc) &&
         (value.id == Value::BaseHigh || value.id == Value::Format || value.id == Value::FlatHigh);
}

Value roundedDown(Value value, std::uint32_t mask) {
  if (!std::has_single_bit(-mask) || !value.isStackAddress())
    return {};
  if (!value.is(Kind::Entry) || value.has(Value::PerLane))
    return Value::of(Kind::Derived, indexOf(StackPointer), 0, value.flags & Value::Variable);
  return {Kind::Aligned, static_cast<std::uint8_t>(std::countr_zero(mask)), 0, value.offset, 0};
}

Value bitwise(Operation operation, Value a, Value b) {
  if (a.is(Kind::Constant) && !b.is(Kind::Constant))
    std::swap(a, b);
  if (!b.is(Kind::Constant))
    return {};
  if (a.is(Kind::Constant))
    return Value::of(Kind::Constant, 0, evaluate({operation}, {a.offset, b.offset})->value,
                     operation == And ? a.flags | b.flags : 0);
  const std::uint32_t neutral = operation == And ? AllOnes : 0;
  if (b.offset == neutral)
    return a;
  if (b.offset == ~neutral && operation != Xor)
    return b;
  if (hasFields(a) || (a.is(Kind::CodeHigh) && operation == And))
    return a;
  return operation == And ? roundedDown(a, b.offset) : Value{};
}

Value resultOf(const Semantics& semantics, Value a, Value b) {
  const std::optional<Outcome> outcome =
      bothConstant(a, b) ? evaluate(semantics, {a.offset, b.offset}) : std::nullopt;
  return outcome ? Value::constant(outcome->value) : Value{};
}

/// What SCC becomes after adding, subtracting or comparing. Of a 64-bit sum, it is the low half's carry.
Value flagOf(Semantics semantics, Value a, Value b, Value carry = Value::constant(0)) {
  semantics.bits = semantics.sourceBits = 32;
  const std::optional<Outcome> outcome = bothConstant(a, b) && carry.is(Kind::Constant)
                                             ? evaluate(semantics, {a.offset, b.offset, 0, carry.offset != 0})
                                             : std::nullopt;
  return outcome ? Value::constant(outcome->flag ? 1 : 0) : Value{};
}

/// The high half of a 64-bit sum or difference.
Value highHalf(bool adds, Value a, Value b, Value carry) {
  if (bothConstant(a, b) && carry.is(Kind::Constant))
    return Value::constant(adds ? a.offset + b.offset + carry.offset : a.offset - b.offset - carry.offset);
  if (adds && (hasFields(b) || b.is(Kind::CodeHigh) || a.is(Kind::Constant)))
    std::swap(a, b);
  if (hasFields(a) || a.is(Kind::CodeHigh))
    return a;
  const bool onlyCarries = b.isConstant(0) || b.isConstant(AllOnes);
  const bool isInput = a.is(Kind::Carried) || (a.is(Kind::Entry) && a.offset == 0);
  return isInput && onlyCarries ? Value::of(Kind::Carried, a.id) : Value{};
}

Value negated(Value value) { return value.is(Kind::Constant) ? Value::constant(-value.offset) : Value{}; }

} // namespace

Value Transfer::select(Value condition, Value ifTrue, Value ifFalse) const {
  if (condition.is(Kind::Constant))
    return condition.offset != 0 ? ifTrue : ifFalse;
  // The prologue of dynamic-VGPR mode picks between a frame above the reserved space and one at 0.
  if (condition.is(Kind::Queue) && ifTrue.is(Kind::Constant) &&
      (ifFalse.is(Kind::Queue) || ifFalse.is(Kind::Constant)))
    return Value::of(Kind::FrameBase, 0, ifFalse.offset);
  return ifTrue.isCodeAddress() || ifTrue == ifFalse || ifTrue.is(Kind::CodeHigh)
             ? store_.join(ifTrue, ifFalse)
             : Value{};
}

Value Transfer::shiftRight(Value value, Value amount) const {
  if (!amount.is(Kind::Constant))
    return {};
  const unsigned bits = amount.offset & 31;
  if (value.is(Kind::Constant))
    return Value::constant(value.offset >> bits);
  // Dividing by the wave size turns the stack pointer into a lane's address.
  const bool unscales = conventions_.stackScale > 1 && 1U << bits == conventions_.stackScale;
  if (!unscales || value.has(Value::PerLane) || !value.isStackAddress() ||
      value.offset % conventions_.stackScale != 0)
    return {};
  value.offset = value.signedOffset() >> bits;
  return value.with(Value::PerLane);
}

Transfer::Result Transfer::compute(const Semantics& operation, Value a, Value b, Value scc) const {
  const Operation kind = operation.operation;
  switch (kind) {
  case Move:
    return {a};
  case Add:
    return {add(a, b), flagOf(operation, a, b)};
  case Subtract:
    return {add(a, negated(b)), flagOf(operation, a, b)};
  case AddWithCarry:
  case SubtractWithBorrow:
    return {highHalf(kind == AddWithCarry, a, b, scc), flagOf(operation, a, b, scc)};
  case And:
  case Or:
  case Xor:
    return {bitwise(kind, a, b)};
  case AndNot:
  case OrNot:
    return {bitwise(kind == AndNot ? And : Or, a, inverted(b))};
  case Not:
    return {inverted(a)};
  case ShiftRight:
    return {operation.type == Type::Signed ? resultOf(operation, a, b) : shiftRight(a, b)};
  case SetBit:
  case ClearBit: {
    const Value bit = resultOf({ShiftLeft}, Value::constant(1), a);
    return {kind == SetBit ? bitwise(Or, b, bit) : bitwise(And, b, inverted(bit))};
  }
  case Select:
  case ConditionalMove:
    return {select(scc, a, b)};
  case Compare: {
    const bool testsQueue = (a.is(Kind::Queue) && b.isConstant(0)) || (b.is(Kind::Queue) && a.isConstant(0));
    return {{},
            testsQueue && operation.comparison == Comparison::NotEqual ? Value::of(Kind::Queue)
                                                                       : flagOf(operation, a, b)};
  }
  default:
    return {kind == SignExtend && a.is(Kind::CodeHigh) ? a : resultOf(operation, a, b)};
  }
}

void Transfer::applyScalar(InstructionId id, State& state) const {
  const Instruction& instruction = program_.instructions[id];
  const OpcodeInfo& info = instruction.info();
  const Semantics& operation = info.semantics;
  const Operation kind = operation.operation;
  const Operand destination = program_.operand(instruction, Role::Sdst);
  const auto field = static_cast<std::uint16_t>(program_.immediate(instruction, Role::Simm16).value_or(0));
  if (kind == SetHardwareRegister) {
    if (const unsigned which = field & HardwareRegisterMask;
        which == FlatScratchLowId || which == FlatScratchHighId)
      state.set(Reg::FlatScratchLo + (which - FlatScratchLowId),
                read(id, program_.operandsOf(instruction)[0], state));
    return;
  }

  const unsigned words = operation.isWide() ? 2 : 1;
  const auto sources = [&](unsigned word) -> std::pair<Value, Value> {
    const auto old = [&] { return read(id, destination, state, word, words); };
    if (info.is(Trait::Sopk)) {
      const bool isUnsigned = kind == Compare && operation.type != Type::Signed;
      const Value constant = program_.immediate(instruction, Role::Simm16)
                                 ? Value::constant(isUnsigned ? field : static_cast<std::int16_t>(field))
                                 : Value{};
      return kind == Move || kind == ConditionalMove ? std::pair(constant, old())
                                                     : std::pair(old(), constant);
    }
    const bool keepsOld = kind == ConditionalMove || kind == SetBit || kind == ClearBit;
    return {read(id, program_.operand(instruction, Role::Src0), state, word, words),
            keepsOld ? old() : read(id, program_.operand(instruction, Role::Src1), state, word, words)};
  };

  const Value scc = state.get(Reg::Scc);
  const auto [a, b] = sources(0);
  Result low = compute(operation, a, b, scc);
  Value high = Value::constant(0);
  if (kind == GetPc) {
    low.value = addressAfter(id).with(Value::RawPc);
    high = Value::of(Kind::CodeHigh);
  } else if (kind == SaveExec) {
    low.value = state.get(Reg::ExecLo);
    high = state.get(Reg::ExecHi);
  } else if (kind == GetHardwareRegister) {
    low.value = field == MicroEngineField ? Value::of(Kind::Queue) : Value{};
  } else if (operation.isWide()) {
    const auto [c, d] = sources(1);
    high = kind == Add || kind == Subtract ? highHalf(kind == Add, c, d, low.scc)
                                           : compute(operation, c, d, scc).value;
  }
  if (operation.scc == SccEffect::IsNonZero)
    low.scc = isNonZero(low.value, high);

  forgetWrites(instruction, state);
  const RegRange written = kind == Compare ? RegRange{} : destination.registers();
  for (unsigned word = 0; word < std::min<unsigned>(written.count, words); ++word)
    write(written[word], word == 0 ? low.value : high, state);
  if (info.writes(Reg::Scc))
    state.set(Reg::Scc, low.scc);
}

} // namespace wavelens

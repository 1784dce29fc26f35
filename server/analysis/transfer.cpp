// Operands, addition and the dispatch on what an instruction does.
#include "analysis/transfer.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens {
namespace {

using Kind = Value::Kind;

/// A scalar instruction's literal follows its first word.
constexpr std::uint32_t LiteralOffset = 4;

bool hasOffset(Value value) {
  switch (value.kind) {
  case Kind::Constant:
  case Kind::Entry:
  case Kind::Aligned:
  case Kind::Code:
  case Kind::External:
  case Kind::Relative:
  case Kind::FrameBase:
    return true;
  default:
    return value.isScratchBase();
  }
}

/// Which of two addends decides what the sum is.
int rankOf(Value value) {
  if (value.is(Kind::Srsrc))
    return 5;
  if (value.isCodeAddress() || value.is(Kind::SomeCode) || value.is(Kind::CodeHigh))
    return 4;
  if (value.is(Kind::Constant))
    return value.has(Value::FromStackPointer) ? 1 : -1;
  if (value.isStackAddress())
    return 3;
  return value.isKnown() ? 2 : 0;
}

/// What addresses and saved scalars pass through.
bool isFollowed(const OpcodeInfo& info) {
  using enum Operation;
  const Semantics& semantics = info.semantics;
  const auto isAnyOf = [&](std::initializer_list<Operation> all) {
    return llvm::is_contained(all, semantics.operation);
  };
  if (info.is(Dual))
    return info.halves[0].operation == Move || info.halves[1].operation == Move;
  if (info.shufflesSources() || semantics.bits < 32)
    return false;
  if (info.is(Trait::Salu))
    return isAnyOf({Move, Add, Subtract, And, Or, Xor, AndNot, OrNot, Not, Select, ConditionalMove, SaveExec,
                    GetPc, GetHardwareRegister, SetHardwareRegister}) ||
           (!semantics.isWide() && isAnyOf({AddWithCarry, SubtractWithBorrow, Multiply, ShiftLeft, ShiftRight,
                                            Reverse, SignExtend, ClearBit, SetBit, Compare}));
  return isAnyOf({Move, ReadLane, ReadFirstLane, WriteLane}) ||
         (info.is(Chain) && semantics.second == Add && semantics.first != Xor &&
          (semantics.first == Multiply || !semantics.isWide())) ||
         (!semantics.isWide() &&
          (isAnyOf({Add, And, Or}) || (info.is(ShiftRight) && semantics.type != Type::Signed)));
}

} // namespace

Value Transfer::addressAfter(InstructionId id) const {
  const Instruction& instruction = program_.instructions[id];
  return Value::of(Kind::Code, &program_.sectionOf(id) - program_.sections.data(),
                   instruction.address + instruction.size);
}

Value Transfer::addressOf(SymbolId id, std::uint32_t offset) const {
  const Symbol& symbol = program_.symbols[id];
  if (symbol.isCode())
    return Value::of(Kind::Code, symbol.section, symbol.address + offset);
  return Value::of(Kind::External, id, offset);
}

Value Transfer::valueOfReference(InstructionId id, const Reference& reference, unsigned word) const {
  using enum Reference::Kind;
  if (reference.symbol == NoSymbol)
    return {};
  const Symbol& symbol = program_.symbols[reference.symbol];
  if (symbol.name == "SCRATCH_RSRC_DWORD0")
    return Value::of(Kind::Srsrc, Value::BaseLow, 0, Value::NoWaveOffset);
  if (symbol.name == "SCRATCH_RSRC_DWORD1")
    return Value::of(Kind::Srsrc, Value::BaseHigh);
  const auto addend = static_cast<std::uint32_t>(reference.addend);
  if (reference.kind == AbsoluteHigh || (reference.kind == AbsoluteLow && word > 0))
    return Value::of(Kind::CodeHigh);
  if (reference.kind == AbsoluteLow)
    return addressOf(reference.symbol, addend);
  if (reference.kind == RelativeHigh || reference.kind == GotHigh || word > 0)
    return {};
  const std::uint32_t place = program_.instructions[id].address + LiteralOffset;
  return Value::of(Kind::Relative, reference.symbol, addend - place,
                   reference.kind == GotLow ? Value::ViaGot : 0);
}

Value Transfer::read(InstructionId id, Operand operand, const State& state, unsigned word,
                     unsigned words) const {
  if (operand.kind() == Operand::Kind::Symbolic)
    return valueOfReference(id, program_.references[operand.index()], word);
  if (const std::optional<std::int64_t> bits = program_.immediate(operand)) {
    // How a 32-bit literal widens depends on the instruction and the GPU, unless its top bit is clear.
    if (words > 1 &&
        (*bits < INT32_MIN || *bits > UINT32_MAX || (word > 0 && (*bits < -16 || *bits > INT32_MAX))))
      return {};
    return Value::constant(static_cast<std::uint32_t>(*bits >> (word > 0 ? 32 : 0)));
  }
  const RegRange registers = operand.registers();
  if (registers.empty())
    return Value::constant(0);
  const bool isHardwareState = registers.first >= Reg::Vccz && registers.first <= Reg::Other;
  if (word >= registers.count || registers.half != Half::Whole || isHardwareState)
    return {};
  return state.get(registers[word]);
}

bool Transfer::isGitPointer(Value value) const {
  return std::ranges::any_of(conventions_.gitPointers, [&](Reg reg) { return value.isEntryOf(reg); });
}

bool Transfer::isWaveOffset(Value value) const {
  if (!conventions_.isEntryPoint || conventions_.waveOffsetIsAbsent)
    return false;
  if (conventions_.waveOffset)
    return value.comesFrom(*conventions_.waveOffset);
  return value.comesFrom(static_cast<Reg>(value.id)) && value.id < indexOf(Reg::VccLo);
}

Value Transfer::add(Value a, Value b) const {
  if (rankOf(a) < rankOf(b))
    std::swap(a, b);
  if (b.is(Kind::Constant) && hasOffset(a)) {
    a.offset += b.offset;
    return a.without(Value::RawPc);
  }
  if (a.isScratchBase()) {
    if (!isWaveOffset(b))
      return a.with(Value::Shifted);
    a.offset += b.offset;
    return (b.is(Kind::Entry) ? a : a.with(Value::Shifted)).without(Value::NoWaveOffset);
  }
  if (a.is(Kind::Code) && b.is(Kind::Relative))
    return b.has(Value::ViaGot) ? Value::of(Kind::GotSlot, b.id) : addressOf(b.id, a.offset + b.offset);
  if (a.is(Kind::Code) || a.is(Kind::CodeSet) || a.is(Kind::SomeCode))
    return Value::of(Kind::SomeCode);
  const std::uint16_t variable = b.is(Kind::Constant) ? a.flags & Value::Variable : Value::Variable;
  if (a.isStackAddress())
    return Value::of(Kind::Derived, indexOf(StackPointer), 0, variable);
  if (isWaveOffset(b) && conventions_.waveOffset)
    a = b;
  if (a.is(Kind::Entry) || a.is(Kind::Derived))
    return Value::of(Kind::Derived, a.id, 0, variable);
  return {};
}

std::optional<bool> Transfer::isTaken(InstructionId branch, const State& state) const {
  const std::optional<BranchCondition>& condition = program_.instructions[branch].info().condition;
  if (!condition)
    return std::nullopt;
  const bool isPair = condition->tested != Reg::Scc && conventions_.waveSize == 64;
  const Value isSet =
      isNonZero(state.get(condition->tested), isPair ? state.get(condition->tested + 1) : Value::constant(0));
  return isSet.isKnown() ? std::optional(isSet.isConstant(0) == condition->isTakenIfZero) : std::nullopt;
}

void Transfer::forgetWrites(const Instruction& instruction, State& state) const {
  program_.forEachAccess(instruction, conventions_.waveSize, [&](const Access& access) {
    if (!access.usage.written)
      return;
    state.forget(access.registers);
    if (access.registers.first == Reg::ExecLo || access.registers.first == Reg::ExecHi)
      state.noteExecChange();
  });
}

void Transfer::write(Reg reg, Value value, State& state) const {
  if (reg == StackPointer && conventions_.ownsScratch && value.is(Kind::Constant))
    value = value.with(Value::FromStackPointer);
  if (reg != Reg::Other && (isScalar(reg) || !conventions_.indexesVgprs))
    state.set(reg, value);
}

void Transfer::apply(InstructionId id, State& state) const {
  const Instruction& instruction = program_.instructions[id];
  const OpcodeInfo& info = instruction.info();
  if (info.memory.isScalarLoad())
    return applyScalarLoad(id, state);
  if (info.memory.mayBeScratch())
    return applyScratchAccess(id, state);
  if (isFollowed(info))
    return info.is(Trait::Salu) ? applyScalar(id, state) : applyVector(id, state);
  if (instruction.opcode == Opcode::Opaque)
    return state.forgetAll();

  forgetWrites(instruction, state);
  if (info.control == Control::DirectCall || info.control == Control::IndirectCall) {
    if (const RegRange link = program_.registers(instruction, Role::Sdst); link.count == 2) {
      state.set(link[0], addressAfter(id));
      state.set(link[1], Value::of(Kind::CodeHigh));
    }
  } else if (info.indexesRegisters && info.is(Trait::Valu)) {
    state.forgetVectorRegisters();
  } else if (info.indexesRegisters && !info.usage.empty() && info.usage[0].partial) {
    const Reg base = program_.operandsOf(instruction)[0].registers().first;
    state.forget(RegRange{base, static_cast<std::uint8_t>(isSgpr(base) ? SgprCount - indexOf(base) : 1)});
  }
}

} // namespace wavelens

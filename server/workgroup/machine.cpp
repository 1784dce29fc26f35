// Registers and arithmetic.
#include "workgroup/machine.h"

#include "isa/division.h"
#include "workgroup/launch.h"

#include <llvm/ADT/ScopeExit.h>

namespace wavelens::workgroup {
namespace {

using enum Operation;
using Kind = Term::Kind;

/// In a source's modifiers.
constexpr std::int64_t NegatesOrAbs = 3, SelectsHigh = 1 << 2, HighSelectsHigh = 1 << 3, ExtendsSign = 1 << 4;
/// The bits of each id where they share v0.
constexpr unsigned IdBits = 10;
/// An indexed register is one of an array that starts at the one named.
constexpr unsigned LongestArray = 32;

/// Offset and width, by SDWA's selector.
std::pair<unsigned, unsigned> sdwaField(std::int64_t selector) {
  return selector < 4   ? std::pair<unsigned, unsigned>(selector * 8, 8)
         : selector < 6 ? std::pair<unsigned, unsigned>((selector - 4) * 16, 16)
                        : std::pair(0U, 32U);
}

bool isArithmetic(const Semantics& semantics) {
  return semantics.operation >= Move && semantics.operation <= Chain;
}

} // namespace

Machine::Machine(const Function& kernel, const Wanted& wanted, Findings& findings)
    : alu(conditions, wanted.storedData), kernel_(kernel), program_(kernel.program()), wanted_(wanted),
      findings_(findings), footprints_(wanted.storedData) {
  for (const EntryRegister& entry : entryStateOf(kernel).registers)
    for (const auto& [offset, byte] : knownBytesBehind(kernel, entry.input, findings.launch))
      knownBytes_[{entrySymbol(entry.registers.first), offset}] = byte;
}

const Slice& Machine::sliceOf(const Function& function) {
  Wanted wanted = wanted_;
  wanted.results = &function != &kernel_;
  return slices_.try_emplace(&function, function, wanted).first->second;
}

Wave Machine::launch(unsigned number) {
  const Launch& launch = findings_.launch;
  const unsigned first = number * kernel_.waveSize;
  const LaneMask lanes = AllLanes >> (64 - std::min(kernel_.waveSize, launch.workItems() - first));
  Wave wave{number, lanes, lanes, {{&sliceOf(kernel_)}}};
  const RegSet& needed = wave.stack[0].slice->blocks[0].needed;
  const EntryState& entry = entryStateOf(kernel_);
  // A shader's dump does not say which SGPR holds the wave's place in its workgroup, and Mesa makes ids from
  // that.
  const bool anyMayDiffer = kernel_.kind == FunctionKind::Shader && kernel_.program().isListing;
  for (Reg reg = Reg::Sgpr0; reg < Reg::M0; reg = reg + 1)
    if (const EntryRegister* input = entry.holding(reg); needed.has(reg))
      write(wave, reg,
            (input ? input->input == Input::WorkgroupInfo : anyMayDiffer)
                ? alu.fresh(true)
                : Term::unknown(entrySymbol(reg), true));
  if (const EntryRegister* preloaded = entry.find(Input::PreloadedKernarg))
    for (unsigned word = 0; word < preloaded->registers.count; ++word)
      if (const std::optional<std::uint32_t> known = preloadedArgument(kernel_, launch, word))
        write(wave, preloaded->registers[word], Term::constant(*known));
  // The wave's number in its workgroup.
  if (kernel_.gpu->architectedSgprs)
    write(wave, Reg::Ttmp0 + 8, Term::constant(number << 25));
  const auto idsOf = [&](unsigned lane) {
    return std::array{(first + lane) % launch.size[0], (first + lane) / launch.size[0] % launch.size[1],
                      (first + lane) / launch.size[0] / launch.size[1]};
  };
  const unsigned axes = enabledIds(kernel_);
  for (unsigned axis = 0; axis < (kernel_.gpu->packedWorkItemIds ? 1 : axes); ++axis) {
    readsOtherIds |= axis > 0 && needed.has(vgpr(axis));
    write(wave, vgpr(axis), Term::constant(0).with(lanes, lanes, [&](unsigned lane) {
      const std::array ids = idsOf(lane);
      return kernel_.gpu->packedWorkItemIds
                 ? ids[0] | (axes > 1 ? ids[1] << IdBits : 0) | (axes > 2 ? ids[2] << 2 * IdBits : 0)
                 : ids[axis];
    }));
  }
  return wave;
}

Term Machine::settled(const Wave& wave, Term term) const {
  const std::optional<bool> outcome =
      term.is(Kind::Choice) ? conditions.outcomeOf(term.condition, wave.facts) : std::nullopt;
  return outcome ? Term::constant(*outcome ? term.number : term.otherwise) : std::move(term);
}

Term Machine::read(const Wave& wave, Reg reg) {
  if (Exec.contains(reg))
    return Term::constant(wave.exec >> (reg == Reg::ExecHi ? 32 : 0));
  const unsigned slot = slotNumbers_[indexOf(reg)] - 1U;
  if (slot >= wave.registers.size())
    return isScalar(reg) ? alu.fresh(false) : Term{};
  const Term& term = wave.registers[slot];
  if (term.is(Kind::Choice))
    return settled(wave, term);
  if (const std::optional<std::int64_t> value = term.is(Kind::Sum) && term.symbol != 0 && !term.lanes
                                                    ? wave.facts.valueOf(term.symbol)
                                                    : std::nullopt)
    return Term::constant(*value + term.number);
  return isScalar(reg) && !term.isUniform() ? alu.fresh(term.isFromInput) : term;
}

Term Machine::read(const Wave& wave, const Instruction& instruction, Operand operand, unsigned word) {
  if (const std::optional<std::int64_t> number = program_.immediate(operand))
    return Term::constant(*number >> 32 * word);
  if (operand.kind() == Operand::Kind::Symbolic) {
    const Reference& reference = program_.references[operand.index()];
    Term address =
        Term::unknown(mix(mix(4, reference.symbol), static_cast<unsigned>(reference.kind) * 2 + word), true);
    address.number = reference.addend;
    return address;
  }
  const RegRange registers = operand.registers();
  if (registers.first == Reg::Other)
    return timing::readsLdsAperture(program_, instruction) ? Term::unknown(LdsApertureSymbol, true)
                                                           : alu.fresh(true);
  return word < registers.count ? read(wave, registers[word]) : Term::constant(0);
}

Pair Machine::readPair(const Wave& wave, const Instruction& instruction, Operand operand, bool isWide) {
  const bool hasTwo = operand.registers().count > 1 || (isWide && operand.registers().count != 1) ||
                      (isWide && operand.registers().first == Reg::Other);
  return {read(wave, instruction, operand).within(wave.exec),
          hasTwo ? read(wave, instruction, operand, 1).within(wave.exec) : Term::constant(0)};
}

void Machine::write(Wave& wave, Reg reg, Term term) {
  if (Exec.contains(reg)) {
    const unsigned shift = reg == Reg::ExecHi ? 32 : 0;
    wave.exec = ((wave.exec & ~(LaneMask{~0U} << shift)) | LaneMask{term.number} << shift) &
                AllLanes >> (64 - kernel_.waveSize);
    return;
  }
  std::uint16_t& number = slotNumbers_[indexOf(reg)];
  if (number == 0) {
    slots_.push_back(reg);
    number = slots_.size();
  }
  if (wave.registers.size() < number)
    wave.registers.resize(number);
  wave.registers[number - 1] = std::move(term);
}

Term Machine::afterWrite(const Wave& wave, Reg reg, const Term& term, LaneMask lanes) {
  return isScalar(reg) || lanes == wave.launched ? term : term.over(read(wave, reg), lanes);
}

Term Machine::field(const Term& term, unsigned offset, unsigned width, bool isSigned, LaneMask active) {
  if (width == 32)
    return term;
  const Inputs inputs{pairOf(term), pairOf(Term::constant(offset)), pairOf(Term::constant(width))};
  return alu
      .apply({.operation = ExtractField, .type = isSigned ? Type::Signed : Type::Unsigned}, inputs, active)
      .value[0];
}

// Code that writes part of a register whose rest is not known goes on to use only that part.
Term Machine::inserted(const Term& old, const Term& part, unsigned offset, unsigned width, LaneMask active) {
  const Term mask = Term::constant(((std::uint64_t{1} << width) - 1) << offset);
  const bool keepsRest = (old.isNumber() && (active & ~old.known()) == 0) || !part.isNumber();
  const Inputs inputs{pairOf(mask), pairOf(alu.apply(ShiftLeft, part, Term::constant(offset), active)),
                      pairOf(keepsRest ? old.within(active) : Term::constant(0))};
  return alu.apply({InsertField}, inputs, active).value[0];
}

bool Machine::divide(Wave& wave, const Instruction& instruction, Writes& writes) {
  const DivisionStep step = divisionStepOf(instruction.info());
  if (!step)
    return false;
  const Reg result = program_.operandsOf(instruction)[0].registers().first;
  const LaneMask active = isScalar(result) ? 1 : wave.exec;
  const Term a = read(wave, instruction, Role::Src0), b = read(wave, instruction, Role::Src1);
  const auto isSet = [&](Role role) { return program_.immediate(instruction, role).value_or(0) != 0; };
  // The output modifier comes last.
  const bool isScaled =
      instruction.info().has(Role::Clamp) && program_.immediate(program_.operandsOf(instruction).back()) != 0;
  if (!a.isNumber() || !b.isNumber() || isScaled || isSet(Role::Src0Modifiers) ||
      isSet(Role::Src1Modifiers) || isSet(Role::Clamp))
    return false;
  Term value = Term::constant(0).with(a.known() & b.known() & active, active,
                                      [&](unsigned l) { return step(a.at(l), b.at(l)); });
  value.isFromInput = a.isFromInput || b.isFromInput;
  writes.emplace_back(result, afterWrite(wave, result, value, active));
  return true;
}

void Machine::computeUnknown(Wave& wave, const Instruction& instruction, Writes& writes) {
  if (divide(wave, instruction, writes))
    return;
  const OpcodeInfo& info = instruction.info();
  const std::span<const Operand> operands = program_.operandsOf(instruction);
  llvm::SmallVector<Term, 8> sources;
  for (std::size_t i = 0;
       i < std::min(operands.size(), info.usage.size()) && info.matrix.unit == Matrix::Unit::None; ++i)
    for (unsigned word = 0; (info.usage[i].read || info.usage[i].tied) &&
                            word < std::max<unsigned>(operands[i].registers().count, 1);
         ++word)
      sources.push_back(read(wave, instruction, operands[i], word).within(wave.exec));
  for (const ImplicitOperand& implicit : info.implicit)
    if (implicit.usage.read && implicit.registers.first != Reg::ExecLo)
      sources.push_back(read(wave, implicit.registers.first));
  // Such results come from the state of the wave, or from other lanes.
  const bool isBeyondSources = sources.empty() || info.is(GetHardwareRegister) || info.memory.queue ||
                               info.is(Trait::Dpp) || info.is(Permute) || info.is(Dual);
  if (isBeyondSources)
    sources.push_back(Term::lost(sources.empty() || info.is(GetHardwareRegister) || info.memory.queue));
  if (info.is(GetPc))
    sources = {Term::constant(instruction.address)};
  unsigned count = 0;
  program_.forEachAccess(instruction, kernel_.waveSize, [&](const Access& access) {
    for (unsigned i = 0; access.usage.written && i < access.registers.count; ++i) {
      const Reg reg = access.registers[i];
      const Term result = alu.functionOf(mix(static_cast<unsigned>(instruction.opcode), ++count), sources,
                                         isScalar(reg) && !info.is(Trait::Valu) ? 1 : wave.exec);
      writes.emplace_back(reg, afterWrite(wave, reg, result, wave.exec));
    }
  });
}

void Machine::computeScalar(Wave& wave, const Instruction& instruction, Writes& writes) {
  const OpcodeInfo& info = instruction.info();
  Semantics semantics = info.semantics;
  const Operand destination = program_.operand(instruction, Role::Sdst);
  const bool setsExec = info.is(SaveExec) || info.is(WriteExec), isWide = semantics.sourceBits == 64;
  const auto source = [&](Operand operand) {
    Pair pair = readPair(wave, instruction, operand, isWide);
    // A mask of which we know nothing is tried as all lanes and as none.
    if ((setsExec || destination.registers().overlaps(Exec)) &&
        std::ranges::any_of(pair, [](const Term& t) { return t.symbol != 0; }))
      pair = alu.maskWhere(pair[0], AllLanes >> (isWide ? 0 : 32), true);
    return pair;
  };
  Inputs inputs;
  if (info.is(Trait::Sopk)) {
    const auto number = static_cast<std::uint16_t>(program_.immediate(instruction, Role::Simm16).value_or(0));
    const Pair constant =
        pairOf(Term::constant(semantics.type == Type::Unsigned ? number : static_cast<std::int16_t>(number)));
    inputs =
        info.is(Move) || info.is(ConditionalMove) ? Inputs{constant} : Inputs{source(destination), constant};
  } else {
    inputs = {source(program_.operand(instruction, Role::Src0)),
              source(program_.operand(instruction, Role::Src1))};
  }
  if (info.is(ConditionalMove) || info.is(SetBit) || info.is(ClearBit))
    inputs.c = source(destination);
  if (info.is(Select) || info.is(ConditionalMove) || info.is(AddWithCarry) || info.is(SubtractWithBorrow))
    inputs.flag[0] = read(wave, Reg::Scc);
  if (setsExec) {
    inputs.b = {read(wave, Reg::ExecLo), isWide ? read(wave, Reg::ExecHi) : Term::constant(0)};
    std::tie(semantics.operation, semantics.scc) = std::pair(semantics.first, SccEffect::IsNonZero);
  }
  const Outputs outputs = alu.apply(semantics, inputs, 1);
  const RegRange result = info.is(Compare) ? RegRange{} : destination.registers();
  for (unsigned word = 0; word < (semantics.isWide() ? 2 : 1); ++word) {
    if (word < result.count)
      writes.emplace_back(result[word], info.is(SaveExec) ? inputs.b[word] : outputs.value[word]);
    if (setsExec)
      writes.emplace_back(Exec[word], outputs.value[word]);
  }
  if (info.writes(Reg::Scc))
    writes.emplace_back(Reg::Scc, outputs.flag[0]);
}

void Machine::computeVector(Wave& wave, const Instruction& instruction, Writes& writes) {
  const OpcodeInfo& info = instruction.info();
  const Semantics& semantics = info.semantics;
  const LaneMask exec = wave.exec;
  const unsigned maskWords = kernel_.waveSize / 32;
  const bool takesMask = info.is(Select) || info.is(AddWithCarry) || info.is(SubtractWithBorrow);
  const auto number = [&](Role role) { return program_.immediate(instruction, role).value_or(0); };
  LaneMask written = exec;
  Inputs inputs{.table = static_cast<std::uint8_t>(number(Role::TruthTable))};
  std::optional<Inputs> upper = semantics.isPacked ? std::optional(Inputs{}) : std::nullopt;
  static constexpr std::array<std::tuple<Role, Role, Role, Pair Inputs::*>, 3> Sources{
      {{Role::Src0, Role::Src0Modifiers, Role::Src0Sel, &Inputs::a},
       {Role::Src1, Role::Src1Modifiers, Role::Src1Sel, &Inputs::b},
       {Role::Src2, Role::Src2Modifiers, Role::Src1Sel, &Inputs::c}}};
  for (const auto& [role, modifiersRole, selector, member] : Sources) {
    if (!info.has(role) || (role == Role::Src2 && takesMask))
      continue;
    const Operand operand = program_.operand(instruction, role);
    const std::int64_t modifiers = number(modifiersRole);
    Pair& pair = inputs.*member;
    pair = readPair(wave, instruction, operand,
                    semantics.isWide() && (role == Role::Src2 || semantics.sourceBits == 64));
    if (role == Role::Src0 && info.is(Trait::Dpp))
      for (unsigned word = 0; word < operand.registers().count && word < 2; ++word)
        pair[word] = throughDpp(wave, instruction, read(wave, instruction, operand, word), written);
    if (upper)
      (*upper).*member = pairOf(field(pair[0], (modifiers & HighSelectsHigh) != 0 ? 16 : 0, 16, false, exec));
    if (info.is(Trait::Sdwa)) {
      const auto [offset, width] = sdwaField(number(selector));
      pair[0] = field(pair[0], offset, width, (modifiers & ExtendsSign) != 0, exec);
    } else if (operand.registers().half == Half::High ||
               (semantics.sourceBits == 16 && (modifiers & SelectsHigh) != 0)) {
      pair[0] = field(pair[0], 16, 16, false, exec);
    }
    if ((modifiers & NegatesOrAbs) != 0 || number(Role::Clamp) != 0)
      pair[0] = alu.functionOf(mix(modifiers, number(Role::Clamp)), std::array{pair[0]}, exec);
  }
  if (takesMask) {
    const RegRange mask = info.has(Role::Src2) ? program_.registers(instruction, Role::Src2) : Vcc;
    for (unsigned word = 0; word < std::min<unsigned>(maskWords, mask.count); ++word)
      inputs.flag[word] = read(wave, mask[word]);
  }
  if (semantics.operation == ShiftRight || semantics.operation == ExtractField) {
    const Term &shifted = (semantics.isReversed ? inputs.b : inputs.a)[0],
               &amount = (semantics.isReversed ? inputs.a : inputs.b)[0];
    const bool isOfIds =
        program_.registers(instruction, semantics.isReversed ? Role::Src1 : Role::Src0).first == vgpr(0) &&
        shifted.isNumber();
    readsOtherIds |= isOfIds && kernel_.gpu->packedWorkItemIds && enabledIds(kernel_) > 1 &&
                     amount.isConstant() && amount.number % IdBits == 0 && amount.number > 0;
  }
  Outputs outputs = alu.apply(semantics, inputs, exec);
  if (upper)
    outputs.value[0] = inserted(outputs.value[0], alu.apply(semantics, *upper, exec).value[0], 16, 16, exec);

  program_.forEachAccess(instruction, kernel_.waveSize, [&](const Access& access) {
    for (unsigned word = 0; access.usage.written && word < std::min<unsigned>(access.registers.count, 2);
         ++word) {
      const Reg reg = access.registers[word];
      if (isScalar(reg)) {
        writes.emplace_back(reg, outputs.flag[word]);
        continue;
      }
      Term result = outputs.value[word];
      if (info.is(Trait::Sdwa)) {
        const auto [offset, width] = sdwaField(number(Role::DstSel));
        const bool extendsSign = number(Role::DstUnused) == 1;
        if (width < 32)
          result =
              extendsSign
                  ? alu.apply(ShiftLeft, field(result, 0, width, true, exec), Term::constant(offset), exec)
                  : inserted(program_.keepsUnusedBytes(instruction) ? read(wave, reg) : Term::constant(0),
                             result, offset, width, exec);
      } else if (semantics.bits == 16 && !semantics.isPacked &&
                 (kernel_.gpu->isAtLeast(Generation::Gfx10) || info.has(Role::OpSel))) {
        const bool isHigh =
            access.registers.half == Half::High || (number(Role::Src0Modifiers) & HighSelectsHigh) != 0;
        result = inserted(read(wave, reg), result, isHigh ? 16 : 0, 16, exec);
      }
      writes.emplace_back(reg, afterWrite(wave, reg, result, written));
    }
  });
}

void Machine::computeDual(Wave& wave, const Instruction& instruction, Writes& writes) {
  const OpcodeInfo& info = instruction.info();
  const std::span<const Operand> operands = program_.operandsOf(instruction);
  const std::array<std::size_t, 3> starts{2, static_cast<std::size_t>(info.operandOf(Role::Src0Y)),
                                          operands.size()};
  for (unsigned half = 0; half < 2; ++half) {
    const Semantics& semantics = info.halves[half];
    llvm::SmallVector<Term, 4> sources;
    for (std::size_t i = starts[half]; i < starts[half + 1]; ++i)
      sources.push_back(read(wave, instruction, operands[i]).within(wave.exec));
    Term result;
    // In the long encoding a select names its mask, and modifiers stand before each of its sources.
    if (const std::size_t first = half == 0 ? 1 : 0; semantics.operation == Select && info.is(Trait::Vopd3)) {
      const bool isPlain =
          sources[first + 1].number == 0 && program_.immediate(operands[starts[half] + first - 1]) == 0;
      const Inputs inputs{
          .a = pairOf(sources[first]), .b = pairOf(sources[first + 2]), .flag = pairOf(sources[first + 3])};
      result = isPlain ? alu.apply(semantics, inputs, wave.exec).value[0] : Term::lost(true);
    } else if (isArithmetic(semantics)) {
      Inputs inputs{
          pairOf(sources[0]),
          pairOf(sources.size() > 1 && semantics.operation != Move ? sources[1] : Term::constant(0))};
      inputs.flag[0] = semantics.operation == Select ? read(wave, Reg::VccLo) : inputs.flag[0];
      inputs.table = semantics.operation == TruthTable ? sources.back().number : 0;
      result = alu.apply(semantics, inputs, wave.exec).value[0];
    } else {
      result = alu.functionOf(mix(static_cast<unsigned>(instruction.opcode), half), sources, wave.exec);
    }
    const RegRange registers = operands[half].registers();
    for (unsigned word = 0; word < registers.count; ++word, result = Term::lost(result.isFromInput))
      writes.emplace_back(registers[word], afterWrite(wave, registers[word], result, wave.exec));
  }
}

void Machine::compute(Wave& wave, const Instruction& instruction, Writes& writes) {
  const OpcodeInfo& info = instruction.info();
  if (moveLanes(wave, instruction, writes))
    return;
  if (info.is(Trait::Salu)) {
    const bool isKnown = isArithmetic(info.semantics) || info.semantics.first != Other;
    return isKnown ? computeScalar(wave, instruction, writes) : computeUnknown(wave, instruction, writes);
  }
  if (wave.exec == 0) {
    // No lane writes a VGPR, and every mask comes out empty.
    program_.forEachAccess(instruction, kernel_.waveSize, [&](const Access& access) {
      for (unsigned word = 0;
           access.usage.written && isScalar(access.registers.first) && word < access.registers.count; ++word)
        writes.emplace_back(access.registers[word], Term::constant(0));
    });
  } else if (info.is(Dual)) {
    computeDual(wave, instruction, writes);
  } else if (isArithmetic(info.semantics)) {
    computeVector(wave, instruction, writes);
  } else {
    computeUnknown(wave, instruction, writes);
  }
}

void Machine::forgetIndexed(Wave& wave, const Instruction& instruction) {
  const RegRange named = program_.operandsOf(instruction)[0].registers();
  for (std::size_t slot = 0; slot < wave.registers.size() && !named.empty(); ++slot) {
    const bool picksResult = wave.isIndexing || instruction.info().usage[0].partial;
    if (slots_[slot] >= named.first &&
        slots_[slot] < named.first + (picksResult ? LongestArray : named.count))
      wave.registers[slot] = Term::lost(true);
  }
}

std::optional<Machine::Obstacle> Machine::execute(Wave& wave, const Slice::Step& step) {
  const Instruction& instruction = program_.instructions[step.instruction];
  const OpcodeInfo& info = instruction.info();
  if (instruction.opcode == Opcode::Opaque)
    return Obstacle{};
  Writes writes;
  alu.unsettled.reset();
  const llvm::scope_exit resume(
      [this, count = alu.freshCount] { alu.freshCount = std::max(alu.freshCount, count); });
  wave.firstTry = alu.freshCount = wave.firstTry.value_or(alu.freshCount);
  if (info.is(IndexingOn) || info.is(IndexingOff)) {
    wave.isIndexing = info.is(IndexingOn);
  } else if (info.indexesRegisters || (wave.isIndexing && info.is(Trait::Valu) && info.hasResult())) {
    forgetIndexed(wave, instruction);
  } else if (info.memory.queue) {
    access(wave, step, writes);
  } else if (step.computes) {
    compute(wave, instruction, writes);
    // One address for each outcome is worth a path for each.
    if (step.feedsLds && alu.unsettled && !conditions.isDoubtful(*alu.unsettled))
      return Obstacle{alu.unsettled};
  }
  for (auto& [reg, term] : writes) {
    if (term.is(Kind::Choice))
      term = settled(wave, std::move(term));
    if (Exec.contains(reg) && !term.isConstant())
      return Obstacle{term.is(Kind::Choice) ? std::optional(term.condition) : std::nullopt};
  }
  wave.firstTry.reset();
  if (!info.memory.queue)
    await(wave, step.instruction);
  for (auto& [reg, term] : writes)
    write(wave, reg, std::move(term));
  return std::nullopt;
}

Term Machine::isTaken(const Wave& wave, const Instruction& branch) {
  const std::optional<BranchCondition>& condition = branch.info().condition;
  // The others test the state of a debugger.
  if (!condition)
    return Term::constant(0);
  const bool isWide = condition->tested != Reg::Scc && kernel_.waveSize == 64;
  const std::uint8_t bits = isWide ? 64 : 32;
  const Semantics test{.operation = Compare,
                       .bits = bits,
                       .sourceBits = bits,
                       .comparison = condition->isTakenIfZero ? Comparison::Equal : Comparison::NotEqual,
                       .isScalar = true};
  const Term taken = alu.apply(test,
                               {{read(wave, condition->tested),
                                 isWide ? read(wave, condition->tested + 1) : Term::constant(0)}},
                               1)
                         .flag[0];
  return taken.isConstant() || taken.is(Kind::Choice) ? taken : alu.maskWhere(taken, 1, false)[0];
}

} // namespace wavelens::workgroup

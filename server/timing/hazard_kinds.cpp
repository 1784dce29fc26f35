#include "timing/hazard_kinds.h"

#include "isa/errata.h"
#include "timing/counters.h"

#include <bit>

namespace wavelens::timing {
namespace {

using enum Kind;

constexpr RegRange ScratchBaseAlias{sgpr(102), 2};

constexpr KindSet when(bool condition, Kind kind) { return condition ? bitOf(kind) : 0; }

KindSet describeKinds(Opcode opcode) {
  using Is = Operation;
  const OpcodeInfo& info = infoOf(opcode);
  const Memory& memory = info.memory;
  const Semantics& semantics = info.semantics;
  KindSet kinds = 0;
  for (const auto& [trait, kind] : {std::pair(Trait::Salu, Salu),
                                    {Trait::Flat, Flat},
                                    {Trait::Mubuf, Buffer},
                                    {Trait::Mtbuf, Buffer},
                                    {Trait::Ds, Ds},
                                    {Trait::Smem, Smem},
                                    {Trait::Export, Export},
                                    {Trait::LdsDirect, LdsDirect},
                                    {Trait::Sopp, Sopp},
                                    {Trait::Dpp, Dpp},
                                    {Trait::Transcendental, Transcendental},
                                    {Trait::Dot, Dot}})
    kinds |= when(info.is(trait), kind);
  for (const auto& [operation, kind] : {std::pair(Is::DivFmas, DivFmas),
                                        {Is::ReadLane, ReadLane},
                                        {Is::ReadFirstLane, ReadFirstLane},
                                        {Is::WriteLane, WriteLane},
                                        {Is::Permute, Permlane},
                                        {Is::SetHardwareRegister, SetReg},
                                        {Is::GetHardwareRegister, GetReg},
                                        {Is::SetVskip, SetVskip},
                                        {Is::SetDenormMode, DenormMode},
                                        {Is::ReturnFromTrap, ReturnFromTrap},
                                        {Is::TraceData, SendsM0}})
    kinds |= when(info.is(operation), kind);
  for (const auto& [unit, kind] :
       {std::pair(Matrix::Unit::Xdl, Xdl), {Matrix::Unit::Sgemm, Sgemm}, {Matrix::Unit::Dgemm, Dgemm}})
    kinds |= info.matrix.unit == unit ? bitOf(Mfma) | bitOf(kind) : 0;
  for (const auto& [erratum, kind] : {std::pair(Erratum::SetVgprMsb, SetVgprMsb),
                                      {Erratum::SetPriority, SetPriority},
                                      {Erratum::SetHalt, SetHalt},
                                      {Erratum::AsyncBarrierArrive, AsyncBarrierArrive}})
    kinds |= when(erratumOf(info) == erratum, kind);
  kinds |= when(memory.space == Space::Flat, GenericFlat) |
           when(info.condition && Vcc.contains(info.condition->tested), BranchesOnVcc);
  const bool isValu = info.is(Trait::Valu) && !memory.isVector;
  const bool readsMask = info.is(Is::Select) || info.is(Is::AddWithCarry) ||
                         info.is(Is::SubtractWithBorrow) || info.is(Is::DivFmas);
  return kinds | when(isValu, Valu) | when(isValu && readsMask, ReadsMask) |
         when(info.is(Is::Nop) && !info.is(Trait::Salu), isValu ? VNop : DsNop) |
         when(info.is(Is::FusedMultiplyAdd) && semantics.isWide(), Fma64) |
         when(semantics.readsAgpr, AccRead) | when(semantics.writesAgpr, AccWrite) |
         when(info.matrix.unit == Matrix::Unit::Wmma, Wmma) | when(info.matrix.isSparse, Sparse) |
         when(info.isWait(), Waits) | when(memory.isVector, Vmem) | when(memory.loadsToLds, LdsDma) |
         when(memory.isVector && info.is(Trait::FpAtomic), FloatAtomic) |
         when(memory.isVector && info.hasResult(), ReturnsData) |
         when(memory.queue == Queue::Message || memory.queue == Queue::Gds, SendsM0) |
         when(memory.addressesByM0 || (info.is(Is::RelativeMove) && !isValu), AddressesByM0);
}

struct OpcodeFacts {
  KindSet kinds = 0;
  IssueClass issue = IssueClass::Other;
};

OpcodeFacts describeFacts(Opcode opcode) { return {describeKinds(opcode), issueClassOf(infoOf(opcode))}; }

const OpcodeFacts& factsOf(Opcode opcode) {
  static constinit PerOpcode<OpcodeFacts, describeFacts> byOpcode;
  return byOpcode[opcode];
}

KindSet matrixKinds(const FunctionBody& body, const Instruction& instruction, KindSet kinds) {
  const unsigned passes =
      wavelens::passesOf(body.gpu, instruction.info(), body.program.registers(instruction, Role::Src0),
                         body.program.registers(instruction, Role::Src1));
  return when(has(kinds, Wmma) && passes != 0, Xdl) | when(passes == 4, Passes4) |
         when(passes == 8, Passes8) | when(passes == 16, Passes16) | when(passes == 32, Passes32);
}

bool shiftsResult(const Program& program, const Instruction& instruction) {
  constexpr int WholeRegister = 6, HighResult = 8, HighSource = 4;
  const OpcodeInfo& info = instruction.info();
  const ResultSelect select = info.semantics.resultSelect;
  if (info.has(Role::DstSel))
    return program.immediate(instruction, Role::DstSel) != WholeRegister;
  if (!info.has(Role::OpSel) || select == ResultSelect::Never)
    return false;
  const int third = info.operandOf(Role::Src2);
  return select == ResultSelect::Always ||
         (program.immediate(instruction, Role::Src0Modifiers).value_or(0) & HighResult) != 0 ||
         (select == ResultSelect::OpSelOrThirdSource && third > 0 &&
          (program.immediate(program.operandsOf(instruction)[third - 1]).value_or(0) & HighSource) != 0);
}

KindSet partialResultKinds(const Program& program, const Instruction& instruction) {
  const bool shifts = shiftsResult(program, instruction);
  const bool keeps = instruction.info().has(Role::DstSel) ? program.keepsUnusedBytes(instruction) : shifts;
  return when(shifts, ShiftsResult) | when(keeps, KeepsRest);
}

KindSet statusKinds(const FunctionBody& body, const Instruction& instruction) {
  if (body.gpu.generation != Generation::Gfx125)
    return 0;
  using Field = HardwareField;
  const unsigned reg =
      instruction.info().is(Operation::GetHardwareRegister) ? Field(body, instruction).reg : 0;
  return when(reg == Field::Status || reg == Field::State || reg == Field::Exceptions ||
                  reg == Field::UserExceptions,
              GetsStatus) |
         when(!scratchBaseReadBy(body, instruction).empty(), ReadsScratchBase);
}

KindSet vmemKinds(const Program& program, const Instruction& instruction, KindSet kinds) {
  const OpcodeInfo& info = instruction.info();
  const bool hasScalarOffset = has(kinds, Buffer) && !program.registers(instruction, Role::Soffset).empty();
  const bool storesWide = info.mayStore && program.registers(instruction, Role::Vdata).count > 2 &&
                          (has(kinds, Buffer) || has(kinds, Flat));
  return when(storesWide, hasScalarOffset ? WideStoreAtSgpr : WideStore) |
         when(info.is(Trait::Mimg) && instruction.size >= 16, LongImage);
}

KindSet waitKinds(const FunctionBody& body, const Instruction& instruction) {
  const WaitInfo::Form form = instruction.info().wait.form;
  if (form == WaitInfo::Form::Dependencies || form == WaitInfo::Form::Everything) {
    const unsigned operand = body.lastImmediate(instruction);
    return when(waitsFor(operand, Dependency::VaVdst), WaitsVaVdst) |
           when((operand & ~encodeDependency(Dependency::VaVdst)) == 0, WaitsForValu) |
           when(waitsFor(operand, Dependency::VaSdst), WaitsVaSdst) |
           when(waitsFor(operand, Dependency::VaVcc), WaitsVaVcc) |
           when(waitsFor(operand, Dependency::VmVsrc), WaitsVmVsrc) |
           when(waitsFor(operand, Dependency::SaSdst), WaitsSaSdst);
  }
  const Wait wait = Counters(body.program, body.gpu).waitOf(instruction).value_or(Wait());
  const auto isZero = [&](Counter counter) { return wait[counter] == 0; };
  return when(std::ranges::any_of(std::array{Counter::Load, Counter::Store, Counter::Sample, Counter::Bvh},
                                  isZero),
              WaitsForVmem) |
         when(isZero(Counter::Store), WaitsForStores) | when(isZero(Counter::Ds), WaitsForLgkm);
}

/// The counts that an LDS-direct load waits for are its last operands: VALU instructions, then from GFX12
/// VMEM.
KindSet ldsDirectKinds(const FunctionBody& body, const Instruction& instruction) {
  const std::span<const Operand> operands = body.program.operandsOf(instruction);
  const auto isZero = [&](std::size_t fromEnd) {
    return body.program.immediate(operands[operands.size() - fromEnd]) == 0;
  };
  return body.gpu.isAtLeast(Generation::Gfx12) ? when(isZero(2), WaitsVaVdst) | when(isZero(1), WaitsVmVsrc)
                                               : when(isZero(1), WaitsVaVdst);
}

KindSet scalarAccessKinds(const Access& access) {
  const Reg reg = access.registers.first;
  const bool isVcc = isLinkedBy(reg, Link::Vcc), isExec = isLinkedBy(reg, Link::Exec);
  if (access.usage.written)
    return when(reg < Reg::M0 || isExec, WritesSgpr) | when(isVcc, WritesVcc) | when(isExec, WritesExec) |
           when(reg == Reg::M0, WritesM0) |
           when(access.registers.overlaps(ScratchBaseAlias), WritesScratchBase);
  return when(reg < Reg::M0 && !isVcc, ReadsSgpr) | when(isVcc, ReadsVcc) | when(isExec, ReadsExec) |
         when(reg == Reg::Vccz || reg == Reg::Execz, ReadsZeroFlag) |
         when(reg == Reg::LdsDirect, AddressesByM0);
}

KindSet operandKinds(const FunctionBody& body, const Instruction& instruction, KindSet kinds) {
  if (has(kinds, Mfma) || has(kinds, Wmma))
    return matrixKinds(body, instruction, kinds);
  if (has(kinds, LdsDirect))
    return ldsDirectKinds(body, instruction);
  if (has(kinds, Valu))
    return body.gpu.cdna >= Cdna::Cdna3 ? partialResultKinds(body.program, instruction) : 0;
  if (has(kinds, Smem))
    return when(body.program.registers(instruction, Role::Sbase).count == 4, BufferSmem);
  if (has(kinds, Vmem))
    return vmemKinds(body.program, instruction, kinds);
  if (has(kinds, Ds))
    return when(body.program.immediate(instruction, Role::Gds).value_or(0) != 0, SendsM0);
  const bool waitsMatter = body.gpu.isAtLeast(Generation::Gfx10) || !body.gpu.isAtLeast(Generation::Gfx8);
  return has(kinds, Waits) && waitsMatter ? waitKinds(body, instruction) : 0;
}

} // namespace

void Footprint::add(RegRange registers) {
  const unsigned first = indexOf(registers.first), last = indexOf(registers.last());
  if (isScalar(registers.first)) {
    if (last <= indexOf(Reg::ExecHi) && registers.first != Reg::Scc)
      scalar |= ((std::uint64_t{2} << (last / 2 - first / 2)) - 1) << first / 2;
    return;
  }
  // One bit for each four registers, with the AGPRs half way round from the VGPRs of their number.
  const unsigned start = first / 4 + (isAgpr(registers.first) ? 32 : 0);
  vector |= std::rotl((std::uint64_t{2} << (last / 4 - first / 4)) - 1, static_cast<int>(start % 64));
}

Classified classify(const FunctionBody& body, InstructionId id) {
  const auto instead = body.waitStatesInstead.find(id);
  if (instead != body.waitStatesInstead.end() && instead->second == 0)
    return {.waitStates = 0};
  const Instruction& instruction = body[id];
  const OpcodeFacts& facts = factsOf(instruction.opcode);
  Classified result{.kinds = facts.kinds, .issue = facts.issue};
  if (has(result.kinds, Sgemm) && body.gpu.cdna < Cdna::Cdna3)
    result.kinds ^= bitOf(Sgemm) | bitOf(Xdl);
  result.kinds |= operandKinds(body, instruction, result.kinds) | statusKinds(body, instruction);
  if (has(result.kinds, Sopp) && instruction.info().is(Operation::Nop))
    result.waitStates = instead != body.waitStatesInstead.end()
                            ? instead->second
                            : body.lastImmediate(instruction) % body.gpu.longestNop + 1;
  body.forEachAccess(id, [&](const Access& access) {
    (access.usage.written ? result.writes : result.reads).add(access.registers);
    if (isScalar(access.registers.first))
      result.kinds |= scalarAccessKinds(access);
  });
  return result;
}

KindSet kindsAbsentFrom(const FunctionBody& body) {
  KindSet absent = bitOf(LdsDirect) | bitOf(GetsStatus) | bitOf(ReadsScratchBase) |
                   bitOf(AsyncBarrierArrive) | bitOf(BranchesOnVcc);
  for (InstructionId id = body.function.first; id < body.function.end; ++id)
    absent &= ~(factsOf(body[id].opcode).kinds | statusKinds(body, body[id]));
  return absent;
}

HardwareField::HardwareField(const FunctionBody& body, const Instruction& instruction) {
  const unsigned operand = body.lastImmediate(instruction);
  reg = operand & 63;
  offset = operand >> 6 & 31;
  size = (operand >> 11) + 1;
}

RegRange scratchBaseReadBy(const FunctionBody& body, const Instruction& instruction) {
  unsigned words = 0;
  if (instruction.info().is(Operation::GetHardwareRegister)) {
    const unsigned reg = HardwareField(body, instruction).reg;
    words = reg == HardwareField::ScratchBaseLow ? 1 : reg == HardwareField::ScratchBaseHigh ? 2 : 0;
  } else if (std::ranges::any_of(body.program.operandsOf(instruction),
                                 [](Operand o) { return o.registers().contains(Reg::Other); })) {
    words = scratchBaseWordsIn(instruction.info(), body.program.encodingOf(instruction));
  }
  return {ScratchBaseAlias[words == 2 ? 1 : 0], static_cast<std::uint8_t>(std::popcount(words))};
}

bool isPartOf(const Instruction& instruction, KindSet kinds, const Access& access, Part part) {
  const auto is = [&](Role role) {
    return access.operand >= 0 && access.operand == instruction.info().operandOf(role);
  };
  const bool isSource = access.usage.read && access.operand >= 0;
  const bool isMask = has(kinds, ReadsMask) && access.usage.read &&
                      (access.operand < 0 || (is(Role::Src2) && !has(kinds, DivFmas)));
  // The third source of a sparse WMMA is its index, and it accumulates in its result.
  const bool isAccumulator = has(kinds, Sparse) ? access.usage.tied : is(Role::Src2) || access.usage.tied;
  switch (part) {
  case Part::None:
    return false;
  case Part::Results:
    return access.usage.written;
  case Part::NamedResults:
    return access.usage.written && access.operand >= 0;
  case Part::Sources:
    return isSource;
  case Part::AllSources:
    return access.usage.read;
  case Part::Uses:
    return isSource || (access.usage.written && has(kinds, Valu));
  case Part::Constants:
    return isSource && !isMask;
  case Part::SourcesAndKept:
    return isSource || access.usage.tied || (access.usage.written && has(kinds, KeepsRest));
  case Part::Src0:
    return is(Role::Src0);
  case Part::LaneSelect:
    return is(Role::Src1);
  case Part::Mask:
    return isMask;
  case Part::StoreData:
    return is(Role::Vdata);
  case Part::Factors:
    return isSource && !isAccumulator;
  case Part::Accumulator:
    return isSource && isAccumulator;
  case Part::Matrices:
    return instruction.info().isSource(access.operand);
  }
  return false;
}

bool isLinkedBy(Reg reg, Link link) {
  switch (link) {
  case Link::None:
    return false;
  case Link::Vector:
    return !isScalar(reg);
  case Link::Vgpr:
    return isVgpr(reg);
  case Link::Agpr:
    return isAgpr(reg);
  case Link::Scalar:
    return reg <= Reg::ExecHi && reg != Reg::Scc;
  case Link::Sgpr:
    return reg < Reg::M0;
  case Link::NumberedSgpr:
    return reg < Reg::M0 && !Vcc.contains(reg);
  case Link::Vcc:
    return Vcc.contains(reg);
  case Link::Exec:
    return Exec.contains(reg);
  }
  return false;
}

} // namespace wavelens::timing

#include "timing/hazard_kinds.h"

#include "text/strings.h"
#include "timing/counters.h"
#include "timing/llvm_facts.h"

#include <bit>

namespace wavelens::timing {
namespace {

using enum Kind;

constexpr KindSet when(bool condition, Kind kind) { return condition ? bitOf(kind) : 0; }

KindSet unitKindsOf(const OpcodeInfo& info) {
  const std::string& name = info.mnemonic;
  const bool isBuffer = info.is(Trait::Mubuf) || info.is(Trait::Mtbuf);
  const bool isVmem = isBuffer || info.is(Trait::Flat) || info.is(Trait::Mimg) || info.is(Trait::Vimage) ||
                      info.is(Trait::Vsample);
  const bool isLdsDma =
      isVmem && (info.is(Trait::Valu) || contains(name, "_lds_") || contains(info.name, "_LDS_"));
  return when(info.is(Trait::Valu) && !isVmem, Valu) | when(info.is(Trait::Salu), Salu) | when(isVmem, Vmem) |
         when(info.is(Trait::Flat), Flat) | when(isBuffer, Buffer) | when(info.is(Trait::Ds), Ds) |
         when(info.is(Trait::Smem), Smem) | when(info.is(Trait::Export), Export) |
         when(info.is(Trait::LdsDirect), LdsDirect) | when(isLdsDma, LdsDma) |
         when(info.is(Trait::Sopp), Sopp) | when(info.is(Trait::Dpp), Dpp) |
         when(info.is(Trait::Transcendental), Transcendental) |
         when(isVmem && info.is(Trait::FpAtomic), FloatAtomic) | when(info.is(Trait::Dot), Dot) |
         when(isVmem && !info.usage.empty() && info.usage[0].written, ReturnsData) |
         when((isLdsDma && !name.starts_with("buffer_load")) || info.is(Trait::Vintrp) ||
                  name.ends_with("_addtid_b32"),
              AddressesByM0);
}

KindSet namedKindsOf(std::string_view name) {
  static constexpr auto Prefixes = std::to_array<std::pair<std::string_view, Kind>>({
      {"v_nop", VNop},
      {"ds_nop", DsNop},
      {"v_div_fmas", DivFmas},
      {"v_fma_f64", Fma64},
      {"v_fmac_f64", Fma64},
      {"v_readlane", ReadLane},
      {"v_readfirstlane", ReadFirstLane},
      {"v_writelane", WriteLane},
      {"v_permlane", Permlane},
      {"v_cndmask", ReadsMask},
      {"v_addc", ReadsMask},
      {"v_subb", ReadsMask},
      {"v_add_co_ci", ReadsMask},
      {"v_sub_co_ci", ReadsMask},
      {"v_subrev_co_ci", ReadsMask},
      {"v_div_fmas", ReadsMask},
      {"v_accvgpr_read", AccRead},
      {"v_accvgpr_write", AccWrite},
      {"v_wmma", Wmma},
      {"v_swmmac", Wmma},
      {"v_swmmac", Sparse},
      {"s_setreg", SetReg},
      {"s_getreg", GetReg},
      {"s_setvskip", SetVskip},
      {"s_denorm_mode", DenormMode},
      {"s_rfe", ReturnFromTrap},
      {"s_sendmsg", SendsM0},
      {"s_ttracedata", SendsM0},
      {"ds_gws", SendsM0},
      {"ds_ordered_count", SendsM0},
      {"s_movrel", AddressesByM0},
      {"s_wait", Waits},
  });
  KindSet kinds = 0;
  for (const auto& [prefix, kind] : Prefixes)
    kinds |= when(name.starts_with(prefix), kind);
  return kinds;
}

KindSet matrixKindsOf(std::string_view name) {
  if (!startsWithAny(name, {"v_mfma", "v_smfmac"}) || contains(name, "ld_scale"))
    return 0;
  const bool isSingle = name.ends_with("f32") && !name.ends_with("xf32");
  return bitOf(Mfma) | bitOf(name.ends_with("f64") ? Dgemm : isSingle ? Sgemm : Xdl);
}

KindSet describeKinds(Opcode opcode) {
  const OpcodeInfo& info = infoOf(opcode);
  return unitKindsOf(info) | namedKindsOf(info.mnemonic) | matrixKindsOf(info.mnemonic);
}

KindSet passKinds(unsigned passes) {
  return when(passes == 4, Passes4) | when(passes == 8, Passes8) | when(passes >= 16, Passes16);
}

KindSet lengthOfMfma(const Code& code, const Instruction& instruction) {
  if (const unsigned passes = timing::passesOf(code.gpu, instruction.opcode))
    return passKinds(passes);
  // The f8f6f4 instructions take twice as long if A or B has eight-bit elements, which fill eight registers.
  const auto isEightBit = [&](Role role) { return code.program.registers(instruction, role).count == 8; };
  const unsigned passes = contains(instruction.info().mnemonic, "32x32") ? 8 : 4;
  return passKinds(isEightBit(Role::Src0) || isEightBit(Role::Src1) ? 2 * passes : passes);
}

/// On gfx1250 the VALU runs on beside all WMMA instructions but those on 32-bit and 64-bit elements.
KindSet lengthOfWmma(const Code& code, const Instruction& instruction) {
  const std::string& name = instruction.info().mnemonic;
  if (name.ends_with("_f32") || name.ends_with("_f64"))
    return 0;
  const auto isFourBit = [&](Role role) { return code.program.registers(instruction, role).count == 8; };
  const bool isShort = name.ends_with("f8f6f4") ? isFourBit(Role::Src0) && isFourBit(Role::Src1)
                                                : contains(name, "16x16x64") && name.ends_with('8');
  return bitOf(Xdl) | passKinds(contains(name, "_iu") ? 16 : isShort ? 4 : 8);
}

bool shiftsResult(const Program& program, const Instruction& instruction) {
  constexpr int WholeRegister = 6, HighResult = 8, HighSource = 4;
  const OpcodeInfo& info = instruction.info();
  if (info.has(Role::DstSel))
    return program.immediate(instruction, Role::DstSel) != WholeRegister;
  if (!info.has(Role::OpSel))
    return false;
  // In a packed instruction the same bit picks a half of the first source.
  const bool hasHighBit = (program.immediate(instruction, Role::Src0Modifiers).value_or(0) & HighResult) != 0;
  if (info.is(Trait::Vop3p))
    return hasHighBit && contains(info.mnemonic, "mixhi");
  if (hasHighBit || !info.mnemonic.starts_with("v_cvt_"))
    return hasHighBit;
  if (info.mnemonic.starts_with("v_cvt_scalef32_sr_pk_fp4"))
    return true;
  // These pick a byte of the result with the modifier of their third source.
  const bool picksByte =
      startsWithAny(info.mnemonic, {"v_cvt_sr_fp8", "v_cvt_sr_bf8", "v_cvt_scalef32_sr_fp8",
                                    "v_cvt_scalef32_sr_bf8", "v_cvt_scalef32_pk_fp4_f32"});
  const int third = info.operandOf(Role::Src2);
  return picksByte && third > 0 &&
         (program.immediate(program.operandsOf(instruction)[third - 1]).value_or(0) & HighSource) != 0;
}

KindSet vmemKinds(const Program& program, const Instruction& instruction, KindSet kinds) {
  const OpcodeInfo& info = instruction.info();
  const bool hasScalarOffset = has(kinds, Buffer) && !program.registers(instruction, Role::Soffset).empty();
  const bool storesWide = info.mayStore && program.registers(instruction, Role::Vdata).count > 2;
  return when(storesWide && (has(kinds, Buffer) || has(kinds, Flat)) && !hasScalarOffset, WideStore) |
         when(info.is(Trait::Mimg) && instruction.size >= 16, LongImage);
}

KindSet waitKinds(const Code& code, const Instruction& instruction) {
  const std::string& name = instruction.info().mnemonic;
  if (name == "s_waitcnt_depctr" || name == "s_wait_alu" || name == "s_wait_idle") {
    const unsigned operand = code.lastImmediate(instruction);
    return when(waitsFor(operand, Dependency::VaVdst), WaitsVaVdst) |
           when(waitsFor(operand, Dependency::VaSdst), WaitsVaSdst) |
           when(waitsFor(operand, Dependency::VaVcc), WaitsVaVcc) |
           when(waitsFor(operand, Dependency::VmVsrc), WaitsVmVsrc) |
           when(waitsFor(operand, Dependency::SaSdst), WaitsSaSdst);
  }
  const Wait wait = Counters(code.program, code.gpu).waitOf(instruction).value_or(Wait());
  const auto isZero = [&](Counter counter) { return wait[counter] == 0; };
  return when(std::ranges::any_of(std::array{Counter::Load, Counter::Store, Counter::Sample, Counter::Bvh},
                                  isZero),
              WaitsForVmem) |
         when(isZero(Counter::Ds), WaitsForLgkm);
}

/// The counts that an LDS-direct load waits for are its last operands: VALU instructions, then from GFX12
/// VMEM.
KindSet ldsDirectKinds(const Code& code, const Instruction& instruction) {
  const std::span<const Operand> operands = code.program.operandsOf(instruction);
  const auto isZero = [&](std::size_t fromEnd) {
    return code.program.immediate(operands[operands.size() - fromEnd]) == 0;
  };
  return code.gpu.major >= 12 ? when(isZero(2), WaitsVaVdst) | when(isZero(1), WaitsVmVsrc)
                              : when(isZero(1), WaitsVaVdst);
}

KindSet scalarAccessKinds(const Access& access) {
  const Reg reg = access.registers.first;
  const bool isVcc = isLinkedBy(reg, Link::Vcc), isExec = isLinkedBy(reg, Link::Exec);
  if (access.usage.written)
    return when(reg < Reg::M0 || isExec, WritesSgpr) | when(isVcc, WritesVcc) | when(isExec, WritesExec) |
           when(reg == Reg::M0, WritesM0);
  return when(reg < Reg::M0 && !isVcc, ReadsSgpr) | when(isVcc, ReadsVcc) | when(isExec, ReadsExec) |
         when(reg == Reg::Vccz || reg == Reg::Execz, ReadsZeroFlag) |
         when(reg == Reg::LdsDirect, AddressesByM0);
}

KindSet operandKinds(const Code& code, const Instruction& instruction, KindSet kinds) {
  if (has(kinds, Mfma))
    return lengthOfMfma(code, instruction);
  if (has(kinds, Wmma))
    return lengthOfWmma(code, instruction);
  if (has(kinds, LdsDirect))
    return ldsDirectKinds(code, instruction);
  if (has(kinds, Valu))
    return when(code.gpu.major == 9 && shiftsResult(code.program, instruction), ShiftsResult);
  if (has(kinds, Vmem))
    return vmemKinds(code.program, instruction, kinds);
  if (has(kinds, Ds))
    return when(code.program.immediate(instruction, Role::Gds).value_or(0) != 0, SendsM0);
  return has(kinds, Waits) && code.gpu.major >= 10 ? waitKinds(code, instruction) : 0;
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

unsigned longestNop(const Gpu& gpu) { return gpu.major < 8 ? 8 : 16; }

Classified classify(const Code& code, InstructionId id) {
  static constinit PerOpcode<KindSet, describeKinds> byOpcode;
  const Instruction& instruction = code[id];
  Classified result{byOpcode[instruction.opcode]};
  if (has(result.kinds, Sgemm) && code.gpu.minor < 4)
    result.kinds ^= bitOf(Sgemm) | bitOf(Xdl);
  result.kinds |= operandKinds(code, instruction, result.kinds);
  if (has(result.kinds, Sopp) && instruction.info().mnemonic == "s_nop")
    result.waitStates = code.lastImmediate(instruction) % longestNop(code.gpu) + 1;
  code.forEachAccess(id, [&](const Access& access) {
    (access.usage.written ? result.writes : result.reads).add(access.registers);
    if (isScalar(access.registers.first))
      result.kinds |= scalarAccessKinds(access);
  });
  return result;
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
    return isSource || access.usage.tied;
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

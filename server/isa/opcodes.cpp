#include "isa/opcodes.h"

#include "isa/operand_names.h"
#include "target/gpu.h"
#include "text/strings.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

namespace wavelens {
namespace {

constexpr std::size_t RoleCount = static_cast<std::size_t>(Role::Count);

/// The numbers of operand names change between releases, so we learn each from an instruction that has it.
struct Specimen {
  Role role;
  std::string_view opcode;
  std::int16_t operand;
};

constexpr std::array<Specimen, RoleCount> Specimens{{
    {Role::Vdata, "BUFFER_STORE_DWORD_OFFEN_vi", 0},
    {Role::Vaddr, "BUFFER_STORE_DWORD_OFFEN_vi", 1},
    {Role::Srsrc, "BUFFER_STORE_DWORD_OFFEN_vi", 2},
    {Role::Soffset, "BUFFER_STORE_DWORD_OFFEN_vi", 3},
    {Role::Offset, "BUFFER_STORE_DWORD_OFFEN_vi", 4},
    {Role::Cpol, "BUFFER_STORE_DWORD_OFFEN_vi", 5},
    {Role::Addr, "DS_WRITE2_B32_vi", 0},
    {Role::Data0, "DS_WRITE2_B32_vi", 1},
    {Role::Data1, "DS_WRITE2_B32_vi", 2},
    {Role::Gds, "DS_WRITE2_B32_vi", 5},
    {Role::Saddr, "GLOBAL_LOAD_DWORD_SADDR_vi", 1},
    {Role::Sdst, "S_CALL_B64_vi", 0},
    {Role::Simm16, "S_CALL_B64_vi", 1},
    {Role::Sdata, "S_STORE_DWORD_IMM_vi", 0},
    {Role::Sbase, "S_STORE_DWORD_IMM_vi", 1},
    {Role::Vdst, "V_MFMA_F32_4X4X1F32_vi", 0},
    {Role::Src0, "V_MFMA_F32_4X4X1F32_vi", 1},
    {Role::Src1, "V_MFMA_F32_4X4X1F32_vi", 2},
    {Role::Src2, "V_MFMA_F32_4X4X1F32_vi", 3},
    {Role::Cbsz, "V_MFMA_F32_4X4X1F32_vi", 4},
    {Role::Blgp, "V_MFMA_F32_4X4X1F32_vi", 6},
    {Role::Src0Modifiers, "V_MOV_B32_sdwa_gfx9", 1},
    {Role::DstSel, "V_MOV_B32_sdwa_gfx9", 4},
    {Role::DstUnused, "V_MOV_B32_sdwa_gfx9", 5},
    {Role::OpSel, "V_PK_FMA_F32_vi", 8},
}};

/// Real instructions come after the pseudo-instructions, sorted by name.
unsigned opcodeNamed(std::string_view name) {
  const llvm::MCInstrInfo& all = llvmInstructions();
  unsigned low = 0;
  for (unsigned high = all.getNumOpcodes(); low < high;) {
    const unsigned middle = (low + high) / 2;
    if (all.get(middle).isPseudo() || all.getName(middle) < llvm::StringRef(name))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const std::array<llvm::AMDGPU::OpName, RoleCount>& operandNames() {
  static const auto names = [] {
    std::array<llvm::AMDGPU::OpName, RoleCount> learnt{};
    for (const Specimen& specimen : Specimens)
      learnt[static_cast<std::size_t>(specimen.role)] =
          llvm::AMDGPU::getOperandIdxName(opcodeNamed(specimen.opcode), specimen.operand);
    return learnt;
  }();
  return names;
}

std::string mnemonicOf(unsigned opcode) {
  static llvm::MCInstPrinter* const printer = [] {
    const llvm::Triple triple("amdgcn--");
    static const llvm::MCAsmInfo* const syntax =
        amdgpuTarget().createMCAsmInfo(llvmRegisters(), triple, llvm::MCTargetOptions());
    return amdgpuTarget().createMCInstPrinter(triple, 0, *syntax, llvmInstructions(), llvmRegisters());
  }();
  llvm::MCInst instruction;
  instruction.setOpcode(opcode);
  llvm::StringRef text = printer->getMnemonic(instruction).first;
  text = text.take_until([](char c) { return c == ' ' || c == '\t'; });
  for (const llvm::StringRef suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
    text.consume_back(suffix);
  return text.str();
}

Control controlOf(const llvm::MCInstrDesc& description, std::string_view name) {
  if (startsWithAny(name, {"S_ENDPGM", "S_CODE_END"}))
    return Control::End;
  if (startsWithAny(
          name, {"S_SETPC", "S_RFE", "S_ADD_PC", "S_CBRANCH_JOIN", "S_CBRANCH_G_FORK", "S_CBRANCH_I_FORK"}))
    return Control::IndirectJump;
  if (description.isCall())
    return name.starts_with("S_CALL") ? Control::DirectCall : Control::IndirectCall;
  if (description.isBranch())
    return description.isBarrier() ? Control::Branch : Control::ConditionalBranch;
  return Control::Next;
}

/// Whether a source that is tied to the destination gives the result part of its value without being
/// computed with, as the other lanes of v_writelane_b32 and the old value of DPP do.
bool onlyKeepsOldValue(const OpcodeInfo& info, int operand) {
  if (info.is(Trait::TiedSourceNotRead) || info.name.starts_with("S_BITSET"))
    return true;
  const bool isSource = operand == info.operandOf(Role::Src0) || operand == info.operandOf(Role::Src1) ||
                        operand == info.operandOf(Role::Src2);
  const bool computesWithIt =
      contains(info.name, "SWAP") || contains(info.name, "MAC") || contains(info.name, "DOT");
  return info.is(Trait::Valu) && !info.is(Trait::Vintrp) && !isSource && !computesWithIt;
}

void describeOperands(OpcodeInfo& info, const llvm::MCInstrDesc& description) {
  info.usage.resize(description.getNumOperands());
  for (unsigned i = 0; i < info.usage.size(); ++i) {
    Usage& usage = info.usage[i];
    usage.written = i < description.getNumDefs();
    usage.read = !usage.written;
    const int destination = description.getOperandConstraint(i, llvm::MCOI::TIED_TO);
    usage.tied = destination >= 0;
    if (usage.tied && onlyKeepsOldValue(info, static_cast<int>(i))) {
      usage.read = false;
      info.usage[destination].partial = true;
    }
  }
  if (startsWithAny(info.name, {"S_CMOV", "S_BITSET"}))
    info.usage[0].partial = true;
  // LLVM lists the base of an indexed destination as a source.
  if (contains(info.name, "_MOVRELD_") || contains(info.name, "_MOVRELSD_"))
    info.usage[0] = {.written = true, .partial = true};
}

void describeImplicitOperands(OpcodeInfo& info, const llvm::MCInstrDesc& description) {
  const auto add = [&](llvm::ArrayRef<llvm::MCPhysReg> registers, Usage usage) {
    for (const llvm::MCPhysReg number : registers)
      if (const RegRange range = registersOf(number); range.first != Reg::Other)
        info.implicit.push_back({range, usage});
  };
  add(description.implicit_uses(), {.read = true});
  add(description.implicit_defs(), {.written = true});
}

} // namespace

const llvm::MCInstrInfo& llvmInstructions() {
  static const llvm::MCInstrInfo* const table = amdgpuTarget().createMCInstrInfo();
  return *table;
}

const llvm::MCRegisterInfo& llvmRegisters() {
  static const llvm::MCRegisterInfo* const table = amdgpuTarget().createMCRegInfo(llvm::Triple("amdgcn--"));
  return *table;
}

OpcodeInfo describeOpcode(Opcode opcode) {
  OpcodeInfo info{opcode};
  info.roles.fill(-1);
  if (opcode == Opcode::Opaque)
    return info;
  const auto number = static_cast<unsigned>(opcode);
  const llvm::MCInstrDesc& description = llvmInstructions().get(number);
  info.name = llvmInstructions().getName(number);
  info.mnemonic = mnemonicOf(number);
  info.traits = description.TSFlags;
  info.control = controlOf(description, info.name);
  info.mayLoad = description.mayLoad();
  info.mayStore = description.mayStore();
  info.indexesRegisters =
      contains(info.name, "MOVREL") || startsWithAny(info.name, {"V_SWAPREL", "S_SET_GPR_IDX_ON"});
  for (std::size_t role = 0; role < RoleCount; ++role)
    info.roles[role] =
        static_cast<std::int8_t>(llvm::AMDGPU::getNamedOperandIdx(number, operandNames()[role]));
  // These name no operands, and all follow one pattern.
  if (info.is(Trait::Sop1)) {
    const bool writes = description.getNumDefs() > 0 || contains(info.name, "MOVRELD");
    info.roles[static_cast<std::size_t>(Role::Sdst)] = writes ? 0 : -1;
    if (description.getNumOperands() > (writes ? 1 : 0))
      info.roles[static_cast<std::size_t>(Role::Src0)] = writes ? 1 : 0;
  }
  describeOperands(info, description);
  describeImplicitOperands(info, description);
  return info;
}

} // namespace wavelens

#include "isa/opcodes.h"

#include "target/gpu.h"
#include "target/llvm_private.h"
#include "text/strings.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/TargetOpcodes.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <map>
#include <stdexcept>
#include <utility>

namespace wavelens {
namespace {

using llvm::AMDGPU::OpName;

/// In the order of Role.
constexpr auto RoleNames = std::to_array<std::string_view>(
    {"vdst",     "sdst",     "src0",     "src1",           "src2",           "src0_modifiers", "simm16",
     "vdata",    "vaddr",    "saddr",    "srsrc",          "sbase",          "soffset",        "offset",
     "cpol",     "data0",    "gds",      "dst_sel",        "dst_unused",     "op_sel",         "addr",
     "data1",    "offset0",  "offset1",  "src1_modifiers", "src2_modifiers", "clamp",          "src0_sel",
     "src1_sel", "dpp_ctrl", "row_mask", "bank_mask",      "bound_ctrl",     "dpp8",           "fi",
     "bitop3",   "src0Y"});
static_assert(RoleNames.size() == static_cast<std::size_t>(Role::Count));

/// LLVM numbers its operand names and keeps no text for them, so we name the operands of a few opcodes. A dot
/// skips one.
constexpr std::pair<std::string_view, std::string_view> Specimens[]{
    {"BUFFER_ATOMIC_ADD_ADDR64_RTN_gfx6_gfx7", "vdata vdata_in vaddr srsrc soffset offset cpol"},
    {"BUFFER_LOAD_DWORDX2_ADDR64_gfx6_gfx7", ". . . . . . swz"},
    {"TBUFFER_LOAD_FORMAT_D16_XYZW_BOTHEN_gfx10", ". . . . . format"},
    {"GLOBAL_LOAD_DWORD_SADDR_vi", "vdst saddr"},
    {"DS_WRITE2_B32_vi", "addr data0 data1 offset0 offset1 gds"},
    {"DS_READ_I8_D16_HI_gfx10", ". . . . vdst_in"},
    {"DS_PARAM_LOAD_gfx12", ". attr attrchan wait_vdst wait_vsrc"},
    {"EXP_DONE_gfx10", "tgt src0 src1 src2 src3 vm compr en"},
    {"S_CALL_B64_vi", "sdst simm16"},
    {"S_STORE_DWORD_IMM_vi", "sdata sbase"},
    {"S_FMAAK_F32_gfx11", ". . . imm"},
    {"V_FMA_F32_e64", ". src0_modifiers . src1_modifiers . src2_modifiers . clamp omod"},
    {"V_PK_FMA_F32_vi", ". . . . . . . . op_sel op_sel_hi neg_lo neg_hi"},
    {"V_MOV_B32_dpp", ". old . dpp_ctrl row_mask bank_mask bound_ctrl"},
    {"V_MOV_B32_dpp8_gfx11", ". . . dpp8 fi"},
    {"V_BITOP3_B32_gfx9", ". . . . bitop3"},
    {"V_ADDC_CO_U32_sdwa_gfx9", ". . . . . . dst_sel dst_unused src0_sel src1_sel"},
    {"V_MFMA_F32_4X4X1F32_vi", ". . . . cbsz abid blgp"},
    {"V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4_gfx940_acd", ". . . . . . scale_src0 scale_src1"},
    {"V_SMFMAC_F32_16X16X128_BF8_BF8_gfx940", ". . . idx"},
    {"V_SWAPREL_B32_gfx10", ". vdst1"},
    {"IMAGE_ATOMIC_ADD_FLT_NORTN_V1_V4_gfx12", ". vaddr vaddr1 vaddr2 vaddr3 rsrc dmask dim . r128 a16 tfe"},
    {"IMAGE_GATHER4H_V2_V1", ". . . ssamp . unorm . . . lwe da d16"},
    {"IMAGE_GATHER4H_V2_V1_gfx12", ". . . samp"},
    {"V_DUAL_ADD_F32_e32_X_ADD_F32_e32_gfx11", "vdstX vdstY src0X vsrc1X src0Y vsrc1Y"},
    {"SI_SPILL_S1024_RESTORE", "data"},
    {"SI_CS_CHAIN_TC_W32", ". callee fpdiff exec"},
};

struct OperandNames {
  std::map<OpName, std::string_view> texts;
  std::array<OpName, RoleNames.size()> ofRoles{};
};

const OperandNames& operandNames() {
  static const OperandNames names = [] {
    OperandNames learnt;
    // Where two operands are shown by one name, the role is the first's.
    std::array<bool, RoleNames.size()> isLearnt{};
    for (const auto& [specimen, words] : Specimens) {
      const std::optional<Opcode> opcode = opcodeNamed(specimen);
      if (!opcode)
        throw std::logic_error(concat("this LLVM has no opcode ", specimen));
      for (std::int16_t index = 0; const std::string_view word : llvm::split(words, ' ')) {
        const OpName name = llvm::AMDGPU::getOperandIdxName(static_cast<std::uint16_t>(*opcode), index++);
        const auto* role = std::ranges::find(RoleNames, word);
        if (word != ".")
          learnt.texts.emplace(name, word);
        if (role != RoleNames.end() && !std::exchange(isLearnt[role - RoleNames.begin()], true))
          learnt.ofRoles[role - RoleNames.begin()] = name;
      }
    }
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
  if (info.is(Trait::TiedSourceNotRead) || startsWithAny(info.name, {"S_BITSET", "V_CVT_"}))
    return true;
  const bool computesWithIt =
      contains(info.name, "SWAP") || contains(info.name, "MAC") || contains(info.name, "DOT");
  return info.is(Trait::Valu) && !info.is(Trait::Vintrp) && !info.isSource(operand) && !computesWithIt;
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

// LLVM sorts its generic opcodes by number, and then the pseudo-instructions and the real ones by name.
std::optional<Opcode> opcodeNamed(std::string_view name) {
  const llvm::MCInstrInfo& all = llvmInstructions();
  const auto numbers = llvm::seq(all.getNumOpcodes());
  const auto generic = numbers.begin() + llvm::TargetOpcode::GENERIC_OP_END + 1;
  const auto isNamed = [&](unsigned number) { return all.getName(number) == llvm::StringRef(name); };
  for (const bool isReal : {true, false}) {
    const auto found = std::partition_point(generic, numbers.end(), [&](unsigned number) {
      return all.get(number).isPseudo() == isReal ? isReal : all.getName(number) < llvm::StringRef(name);
    });
    if (found != numbers.end() && isNamed(*found))
      return static_cast<Opcode>(*found);
  }
  const auto found = std::find_if(numbers.begin(), generic, isNamed);
  return found == generic ? std::nullopt : std::optional(static_cast<Opcode>(*found));
}

std::string_view operandNameOf(Opcode opcode, unsigned operand) {
  const auto found =
      operandNames().texts.find(llvm::AMDGPU::getOperandIdxName(static_cast<std::uint16_t>(opcode), operand));
  return found == operandNames().texts.end() ? "" : found->second;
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
  for (std::size_t role = 0; role < RoleNames.size(); ++role)
    info.roles[role] =
        static_cast<std::int8_t>(llvm::AMDGPU::getNamedOperandIdx(number, operandNames().ofRoles[role]));
  // These name no operands, and all follow one pattern.
  if (info.is(Trait::Sop1)) {
    const bool writes = description.getNumDefs() > 0 || contains(info.name, "MOVRELD");
    info.roles[static_cast<std::size_t>(Role::Sdst)] = writes ? 0 : -1;
    if (description.getNumOperands() > (writes ? 1 : 0))
      info.roles[static_cast<std::size_t>(Role::Src0)] = writes ? 1 : 0;
  }
  describeOperands(info, description);
  describeImplicitOperands(info, description);
  info.condition = describeBranch(info.mnemonic);
  info.semantics = describeSemantics(info.mnemonic);
  // "V_DUAL_ADD_F32_e32_X_MOV_B32_e32_gfx11".
  if (const std::size_t between = info.name.find("_X_"); info.is(Operation::Dual)) {
    const auto half = [](std::string_view name) {
      return describeSemantics("v_" + lowerCase(name.substr(0, name.find("_e"))));
    };
    info.halves = {half(info.name.substr(0, between).substr(sizeof "V_DUAL")),
                   half(info.name.substr(between + 3))};
  }
  info.memory = describeMemory(info);
  info.wait = describeWait(info);
  info.matrix = describeMatrix(info.mnemonic);
  return info;
}

} // namespace wavelens

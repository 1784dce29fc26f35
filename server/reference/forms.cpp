#include "reference/forms.h"

#include "isa/operand_names.h"
#include "reference/mnemonics.h"
#include "text/strings.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>

#include <bit>
#include <map>
#include <mutex>

namespace wavelens::reference {
namespace {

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

/// LLVM sorts its generic opcodes by number, and then the pseudo-instructions and the real ones by name.
std::optional<Opcode> realOpcodeNamed(std::string_view name) {
  const llvm::MCInstrInfo& all = llvmInstructions();
  const auto numbers = llvm::seq(all.getNumOpcodes());
  const auto found = std::partition_point(numbers.begin(), numbers.end(), [&](unsigned number) {
    return all.get(number).isPseudo() || all.getName(number) < llvm::StringRef(name);
  });
  if (found == numbers.end() || all.getName(*found) != llvm::StringRef(name))
    return std::nullopt;
  return static_cast<Opcode>(*found);
}

llvm::AMDGPU::OpName numberOfName(Opcode opcode, unsigned operand) {
  return llvm::AMDGPU::getOperandIdxName(static_cast<std::uint16_t>(opcode), operand);
}

std::string nameOfOperand(Opcode opcode, unsigned operand) {
  static const auto names = [] {
    std::map<llvm::AMDGPU::OpName, std::string_view> learnt;
    for (const auto& [specimen, words] : Specimens)
      if (const std::optional<Opcode> found = opcodeNamed(specimen))
        for (unsigned index = 0; const llvm::StringRef word : llvm::split(words, ' ')) {
          if (word != ".")
            learnt.emplace(numberOfName(*found, index), word);
          ++index;
        }
    return learnt;
  }();
  if (const auto found = names.find(numberOfName(opcode, operand)); found != names.end())
    return std::string(found->second);
  const llvm::MCInstrDesc& description = llvmInstructions().get(static_cast<unsigned>(opcode));
  const llvm::MCOperandInfo& info = description.operands()[operand];
  if (operand < description.getNumDefs())
    return infoOf(opcode).is(Trait::Salu) ? "sdst" : "dst";
  if (info.RegClass < 0 && info.OperandType == llvm::MCOI::OPERAND_IMMEDIATE)
    return "imm";
  return concat("src", operand - description.getNumDefs());
}

RegisterClass describeClass(const llvm::MCRegisterClass& registers) {
  const llvm::MCRegisterInfo& all = llvmRegisters();
  RegisterClass result{lowerCase(all.getRegClassName(&registers)), registers.getSizeInBits()};
  bool vgprs = false;
  bool agprs = false;
  bool sgprs = false;
  for (const llvm::MCPhysReg number : registers) {
    const Reg first = registersOf(number).first;
    vgprs |= isVgpr(first);
    agprs |= isAgpr(first);
    sgprs |= isSgpr(first);
  }
  std::vector<std::string> files;
  for (const auto& [present, file] : {std::pair(vgprs, "VGPR"), {agprs, "AGPR"}, {sgprs, "SGPR"}})
    if (present)
      files.emplace_back(file);
  result.files = files.empty() ? "special register" : join(files, " or ");
  result.size = registers.getNumRegs();
  if (result.size > 0) {
    const RegRange sample = registersOf(registers.getRegister(0));
    if (result.bits != 1 && sample.first != Reg::Other && !sample.empty())
      result.bits = sample.half == Half::Whole ? sample.count * 32 : 16;
    result.first = lowerCase(all.getName(registers.getRegister(0)));
    result.last = lowerCase(all.getName(registers.getRegister(result.size - 1)));
  }
  return result;
}

/// A class has up to a thousand members, so each is described only when an operand has it.
const RegisterClass& classNumbered(unsigned id) {
  static std::mutex mutex;
  static std::map<unsigned, RegisterClass> known;
  const std::scoped_lock lock(mutex);
  const auto found = known.find(id);
  return found != known.end() ? found->second : known[id] = describeClass(llvmRegisters().getRegClass(id));
}

std::string kindOfOperand(Opcode opcode, unsigned operand, const Gpu* gpu) {
  const llvm::MCOperandInfo& info = llvmInstructions().get(static_cast<unsigned>(opcode)).operands()[operand];
  const unsigned mode = gpu ? gpu->subtarget().getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo) : 0;
  int id = llvmInstructions().getOpRegClassID(info, mode);
  if (id < 0)
    id = llvmInstructions().getOpRegClassID(info, 0);
  if (id < 0 && info.OperandType == llvm::MCOI::OPERAND_PCREL)
    return "label";
  if (id < 0)
    return infoOf(opcode).traits == 0 && info.OperandType != llvm::MCOI::OPERAND_IMMEDIATE ? "value"
                                                                                           : "constant";
  const RegisterClass& registers = classNumbered(id);
  if (registers.name == "sreg_1" || registers.name.starts_with("sreg_1_"))
    return "lane mask in SGPRs";
  const bool takesConstant = info.OperandType >= llvm::MCOI::OPERAND_FIRST_TARGET;
  std::string files = registers.files;
  if (const std::size_t at = files.rfind(" or "); takesConstant && at != std::string::npos)
    files.replace(at, 4, ", ");
  return concat(registers.bits, "-bit ", files, takesConstant ? " or constant" : "");
}

OperandForm operandForm(Opcode opcode, unsigned operand, const Gpu* gpu) {
  const OpcodeInfo& info = infoOf(opcode);
  OperandForm form{
      nameOfOperand(opcode, operand), kindOfOperand(opcode, operand, gpu), info.usage[operand], {operand}};
  // A source that is tied to the destination makes the destination an input too.
  const llvm::MCInstrDesc& description = llvmInstructions().get(static_cast<unsigned>(opcode));
  for (unsigned other = 0; other < info.usage.size(); ++other)
    if (description.getOperandConstraint(other, llvm::MCOI::TIED_TO) == static_cast<int>(operand))
      form.usage.read |= info.usage[other].read;
  return form;
}

std::vector<unsigned> indexesIn(llvm::StringRef word) {
  std::vector<unsigned> indexes;
  for (unsigned index = 0; word.consume_front("$") && !word.consumeInteger(10, index);)
    indexes.push_back(index);
  return indexes;
}

/// The printer shows cache bits on scalar memory instructions that the assembler does not take for them.
bool isAccepted(std::string_view modifier, const OpcodeInfo& info) {
  return !modifier.empty() && !(info.is(Trait::Smem) && isOneOf(modifier, {"slc", "scc", "nt", "sc1"}));
}

InstructionForm instructionForm(const table::Mnemonic& mnemonic, const table::Form& row, const Gpu* gpu) {
  const auto opcode = static_cast<Opcode>(row.opcode);
  const OpcodeInfo& info = infoOf(opcode);
  const bool hasChoice =
      std::count(mnemonic.gpus.begin(), mnemonic.gpus.end(), 0) + 2 < std::ssize(mnemonic.gpus);
  InstructionForm form{opcode, concat(mnemonic.name, hasChoice ? table::Suffixes[row.suffix] : ""),
                       writtenOperands(opcode, gpu)};
  for (const llvm::StringRef modifier : llvm::split(row.modifiers, ' '))
    if (isAccepted(modifier, info))
      form.modifiers.push_back(modifier);
  // An image's data and address are as wide as its modifiers say.
  if (info.is(Trait::Mimg) || info.is(Trait::Vimage) || info.is(Trait::Vsample))
    for (OperandForm& operand : form.operands)
      if (operand.name.starts_with('v') || operand.name.starts_with('['))
        operand.kind = "VGPRs";
  return form;
}

} // namespace

std::vector<InstructionForm> formsOf(std::string_view mnemonic, const Gpu* gpu) {
  constexpr std::string_view Dual = "v_dual_";
  const table::Spelt spelt = table::lookUp(mnemonic);
  if (!spelt.mnemonic)
    return {};
  if (const std::string_view name = spelt.mnemonic->name; name.starts_with(Dual)) {
    // Half of a VOPD instruction is written as the shortest form of the instruction that it is named after.
    std::vector<InstructionForm> forms = formsOf(concat("v_", name.substr(Dual.size())), gpu);
    // The few that exist only in pairs have two sources.
    if (forms.empty())
      forms = formsOf("v_and_b32", gpu);
    return {{forms.front().opcode, std::string(name), forms.front().operands}};
  }
  const std::span<const table::Form> rows =
      table::Forms.subspan(spelt.mnemonic->firstForm, spelt.mnemonic->endForm - spelt.mnemonic->firstForm);
  table::GpuSet available = 0;
  for (const table::Form& row : rows)
    available |= row.gpus;
  const table::GpuSet wanted = available & table::setOf(gpu);
  const table::GpuSet here = std::bit_floor(wanted != 0 ? wanted : available);
  std::vector<const table::Form*> chosen;
  for (const table::Form& row : rows)
    if ((row.gpus & here) != 0 && (spelt.suffix == 0 || row.suffix == spelt.suffix || row.suffix == 0))
      chosen.push_back(&row);
  const auto order = [](const table::Form* row) {
    return std::tuple(row->suffix, std::string_view(table::layoutOf(row->opcode)).size(), row->opcode);
  };
  std::sort(chosen.begin(), chosen.end(), [&](auto* a, auto* b) { return order(a) < order(b); });
  std::vector<InstructionForm> forms;
  forms.reserve(chosen.size());
  for (const table::Form* row : chosen)
    forms.push_back(instructionForm(*spelt.mnemonic, *row, gpu));
  return forms;
}

std::vector<OperandForm> writtenOperands(Opcode opcode, const Gpu* gpu) {
  std::vector<OperandForm> operands;
  for (const llvm::StringRef word : llvm::split(table::layoutOf(static_cast<std::uint16_t>(opcode)), ',')) {
    std::vector<unsigned> indexes = indexesIn(word);
    if (!indexes.empty()) {
      operands.push_back(operandForm(opcode, indexes.front(), gpu));
      if (indexes.size() > 1)
        operands.back().name = "[vaddr, ...]";
      operands.back().indexes = std::move(indexes);
    } else if (word.starts_with("vcc")) {
      const bool isResult = operands.empty() || operands.back().usage.written;
      operands.push_back(
          {gpu && gpu->waveSize == 32 ? "vcc_lo" : "vcc", "", {.read = !isResult, .written = isResult}});
    } else if (!word.empty()) {
      operands.push_back({word.str()});
    }
  }
  return operands;
}

std::vector<unsigned> writtenOrder(Opcode opcode) {
  std::vector<unsigned> order;
  for (const llvm::StringRef word : llvm::split(table::layoutOf(static_cast<std::uint16_t>(opcode)), ','))
    llvm::append_range(order, indexesIn(word));
  return order;
}

std::vector<OperandForm> machineOperands(Opcode opcode, const Gpu* gpu) {
  std::vector<OperandForm> operands;
  for (unsigned operand = 0; operand < infoOf(opcode).usage.size(); ++operand) {
    operands.push_back(operandForm(opcode, operand, gpu));
    operands.back().usage = infoOf(opcode).usage[operand];
  }
  return operands;
}

unsigned resultCount(Opcode opcode) {
  return std::min<std::size_t>(llvmInstructions().get(static_cast<unsigned>(opcode)).getNumDefs(),
                               infoOf(opcode).usage.size());
}

std::string encodingOf(Opcode opcode) {
  static constexpr std::pair<Trait, std::string_view> Encodings[]{
      {Trait::Vop3p, "VOP3P"},         {Trait::Mai, "VOP3P"},     {Trait::Vinterp, "VINTERP"},
      {Trait::Vop3, "VOP3"},           {Trait::Vop1, "VOP1"},     {Trait::Vop2, "VOP2"},
      {Trait::Vopc, "VOPC"},           {Trait::Vintrp, "VINTRP"}, {Trait::Sop1, "SOP1"},
      {Trait::Sop2, "SOP2"},           {Trait::Sopc, "SOPC"},     {Trait::Sopk, "SOPK"},
      {Trait::Sopp, "SOPP"},           {Trait::Smem, "SMEM"},     {Trait::Mubuf, "MUBUF"},
      {Trait::Mtbuf, "MTBUF"},         {Trait::Vimage, "VIMAGE"}, {Trait::Vsample, "VSAMPLE"},
      {Trait::Mimg, "MIMG"},           {Trait::Export, "EXP"},    {Trait::FlatGlobal, "GLOBAL"},
      {Trait::FlatScratch, "SCRATCH"}, {Trait::Flat, "FLAT"},     {Trait::Ds, "DS"},
      {Trait::LdsDirect, "LDSDIR"}};
  const OpcodeInfo& info = infoOf(opcode);
  if (info.name.starts_with("V_DUAL_"))
    return info.is(Trait::Vopd3) ? "VOPD3" : "VOPD";
  if (contains(info.name, "_VBUFFER_"))
    return "VBUFFER";
  const std::string_view extension = info.is(Trait::Sdwa) ? "SDWA" : info.is(Trait::Dpp) ? "DPP" : "";
  for (const auto& [trait, name] : Encodings)
    if (info.is(trait))
      return extension.empty() ? std::string(name) : concat(name, " with ", extension);
  return std::string(extension);
}

const std::vector<std::pair<std::string_view, Opcode>>& machineOpcodes() {
  static const auto opcodes = [] {
    const llvm::MCInstrInfo& all = llvmInstructions();
    std::vector<std::pair<std::string_view, Opcode>> found;
    // Image instructions have no pseudo-instructions, so MIR holds the real ones.
    for (unsigned number = 0; number < all.getNumOpcodes(); ++number)
      if (all.get(number).isPseudo() || all.getName(number).starts_with("IMAGE_"))
        found.emplace_back(all.getName(number), static_cast<Opcode>(number));
    std::sort(found.begin(), found.end());
    return found;
  }();
  return opcodes;
}

std::optional<Opcode> opcodeNamed(std::string_view name) {
  if (const std::optional<Opcode> real = realOpcodeNamed(name))
    return real;
  const llvm::MCInstrInfo& all = llvmInstructions();
  for (unsigned number = 0; number < all.getNumOpcodes() && all.get(number).isPseudo(); ++number)
    if (all.getName(number) == llvm::StringRef(name))
      return static_cast<Opcode>(number);
  return std::nullopt;
}

const std::vector<RegisterClass>& registerClasses() {
  static const auto classes = [] {
    std::vector<RegisterClass> found;
    // TableGen adds the intersections of the classes that the target defines, which nobody writes.
    for (const llvm::MCRegisterClass& registers : llvmRegisters().regclasses())
      if (const std::string_view name = llvmRegisters().getRegClassName(&registers);
          registers.isAllocatable() && !contains(name, "_with_") && !contains(name, "_and_"))
        found.push_back(classNumbered(registers.getID()));
    return found;
  }();
  return classes;
}

const RegisterClass* registerClassNamed(std::string_view name) {
  for (const llvm::MCRegisterClass& registers : llvmRegisters().regclasses())
    if (llvm::StringRef(name).equals_insensitive(llvmRegisters().getRegClassName(&registers)))
      return &classNumbered(registers.getID());
  return nullptr;
}

} // namespace wavelens::reference

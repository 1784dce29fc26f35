#include "reference/forms.h"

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

std::string nameOfOperand(Opcode opcode, unsigned operand) {
  if (const std::string_view name = operandNameOf(opcode, operand); !name.empty())
    return std::string(name);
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

// The recorder's instructions and sections.
#include "backend/assembly/recorder.h"

#include "target/gpu.h"
#include "target/llvm_private.h"

#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSection.h>
#include <llvm/Support/Endian.h>

namespace wavelens {
namespace {

constexpr std::size_t WordSize = 4;
constexpr std::size_t LongestPadding = 4096;
constexpr std::string_view Nop("\x00\x00\x80\xBF", WordSize);

bool fallsThrough(const std::vector<Instruction>& instructions) {
  if (instructions.empty())
    return false;
  const Control control = instructions.back().info().control;
  return control != Control::End && control != Control::Branch && control != Control::IndirectJump;
}

} // namespace

Recorder::Recorder(Program& program, const Target& target, std::size_t expectedInstructions)
    : program_(program), target_(target), expectedInstructions_(expectedInstructions),
      section_(&sections_.emplace_back()), registerOperands_(llvmRegisters().getNumRegs()) {
  // Pages that stay untouched cost nothing, whereas a vector that grows holds two copies for a moment.
  program_.operands.reserve(expectedInstructions * 8);
  program_.words.reserve(expectedInstructions * 2);
}

void Recorder::switchSection(const llvm::MCSection& section, std::uint32_t subsection) {
  decodePendingData();
  SectionState*& state = sectionIndex_[{&section, subsection}];
  if (!state) {
    state = &sections_.emplace_back();
    state->isCode = section.isText();
  }
  section_ = state;
}

void Recorder::instruction(const llvm::MCInst& instruction, std::string_view encoding, Site site) {
  decodePendingData();
  section_->isCode = true;
  append(instruction, encoding, site);
}

Operand Recorder::immediate(std::int64_t value) {
  if (Operand::fitsImmediate(value))
    return Operand::of(Operand::Kind::Immediate, static_cast<std::uint32_t>(value));
  program_.wideImmediates.push_back(value);
  return Operand::of(Operand::Kind::Wide, program_.wideImmediates.size() - 1);
}

void Recorder::append(const llvm::MCInst& instruction, std::string_view encoding, Site site) {
  if (instructionCount_++ == 0)
    section_->instructions.reserve(expectedInstructions_);
  const Instruction& added = section_->instructions.emplace_back(Instruction{
      site, static_cast<std::uint32_t>(section_->address),
      static_cast<std::uint32_t>(program_.operands.size()), static_cast<std::uint32_t>(program_.words.size()),
      static_cast<Opcode>(instruction.getOpcode()), static_cast<std::uint8_t>(instruction.size()),
      static_cast<std::uint8_t>(encoding.size())});
  section_->address += encoding.size();
  for (; encoding.size() >= WordSize; encoding.remove_prefix(WordSize))
    program_.words.push_back(llvm::support::endian::read32le(encoding.data()));
  for (const llvm::MCOperand& operand : instruction) {
    if (operand.isReg()) {
      std::optional<Operand>& known = registerOperands_[operand.getReg().id()];
      if (!known)
        known = Operand::of(registersOf(operand.getReg().id()));
      program_.operands.push_back(*known);
      continue;
    }
    if (operand.isExpr())
      lateOperands_.push_back(
          {program_.operands.size(), operand.getExpr(), added.info().control != Control::Next});
    program_.operands.push_back(operand.isImm() ? immediate(operand.getImm()) : Operand{});
  }
  if (section_->vgprBanks != 0)
    applyVgprBanks(added);
  if (added.operandCount == 1 && added.info().name.starts_with("S_SET_VGPR_MSB"))
    section_->vgprBanks = program_.immediate(added, Role::Simm16).value_or(0);
}

void Recorder::applyVgprBanks(const Instruction& instruction) {
  constexpr unsigned BankSize = 256;
  const auto opcode = static_cast<std::uint16_t>(instruction.opcode);
  const llvm::MCInstrDesc& description = llvmInstructions().get(opcode);
  const auto [first, second] = llvm::AMDGPU::getVGPRLoweringOperandTables(description);
  Operand* operands = &program_.operands[instruction.firstOperand];
  for (const llvm::AMDGPU::OpName* names : {first, second}) {
    for (unsigned field = 0; names && field < 4; ++field) {
      int index = -1;
      for (int i = 0; i < instruction.operandCount; ++i)
        if (llvm::AMDGPU::getOperandIdxName(opcode, static_cast<std::int16_t>(i)) == names[field])
          index = i;
      RegRange range = index < 0 ? RegRange{} : operands[index].registers();
      if (range.empty() || !isVgpr(range.first))
        continue;
      const unsigned number =
          numberOf(range.first) % BankSize + (section_->vgprBanks >> field * 2 & 3) * BankSize;
      range.first = vgpr(std::min(number, VgprCount - range.count));
      operands[index] = Operand::of(range);
    }
  }
  for (unsigned i = 0; i < instruction.operandCount; ++i)
    if (const int destination = description.getOperandConstraint(i, llvm::MCOI::TIED_TO); destination >= 0)
      operands[i] = operands[destination];
}

void Recorder::appendOpaque(Site site, std::uint64_t size) {
  std::vector<Instruction>& all = section_->instructions;
  if (all.empty() || all.back().opcode != Opcode::Opaque || all.back().site != site) {
    all.push_back({site, static_cast<std::uint32_t>(section_->address),
                   static_cast<std::uint32_t>(program_.operands.size()),
                   static_cast<std::uint32_t>(program_.words.size())});
    ++instructionCount_;
  }
  section_->address += size;
}

void Recorder::opaque(Site site, std::uint64_t size) {
  decodePendingData();
  if (inCode())
    appendOpaque(site, size);
  else
    section_->address += size;
}

void Recorder::data(std::string_view bytes, Site site) {
  if (!inCode()) {
    section_->address += bytes.size();
    return;
  }
  if (pendingSites_.empty() || pendingSites_.back().second != site)
    pendingSites_.emplace_back(pendingData_.size(), site);
  pendingData_ += bytes;
  // Each word may be an instruction, and counts towards their limit until it is decoded.
  instructionCount_ += pendingData_.size() / WordSize - (pendingData_.size() - bytes.size()) / WordSize;
}

void Recorder::decodePendingData() {
  if (pendingData_.empty())
    return;
  instructionCount_ -= pendingData_.size() / WordSize;
  if (!decoder_)
    decoder_.emplace(Gpu::of(target_));
  auto directive = pendingSites_.begin();
  for (std::size_t at = 0; at < pendingData_.size();) {
    while (std::next(directive) != pendingSites_.end() && std::next(directive)->first <= at)
      ++directive;
    const std::string_view rest = std::string_view(pendingData_).substr(at);
    const Decoding* decoded = decoder_->decode(rest);
    const std::size_t size = decoded ? decoded->size : std::min(rest.size(), WordSize);
    if (decoded) {
      append(decoded->instruction, rest.substr(0, size), directive->second);
    } else {
      undecodedWords_ += fallsThrough(section_->instructions);
      appendOpaque(directive->second, size);
    }
    at += size;
  }
  pendingData_.clear();
  pendingSites_.clear();
}

void Recorder::skip(std::uint64_t size) {
  decodePendingData();
  section_->address += size;
}

void Recorder::align(std::uint64_t alignment, std::uint64_t mostBytes, Site site) {
  decodePendingData();
  const std::uint64_t padding = llvm::alignTo(section_->address, alignment) - section_->address;
  if (mostBytes != 0 && padding > mostBytes)
    return;
  // Padding that runs is s_nop, and counts as wait states.
  const bool runs = inCode() && fallsThrough(section_->instructions);
  if (!runs || padding % WordSize != 0 || padding > LongestPadding)
    return skip(padding);
  for (std::uint64_t i = 0; i < padding; i += WordSize)
    data(Nop, site);
}

void Recorder::moveTo(std::uint64_t address, Site site) {
  decodePendingData();
  if (address <= section_->address)
    return;
  if (fallsThrough(section_->instructions) && labelHere() == NoSymbol)
    appendOpaque(site, 0);
  for (const SymbolId id : llvm::reverse(section_->labels)) {
    if (program_.symbols[id].instruction != section_->instructions.size())
      break;
    program_.symbols[id].address = address;
  }
  section_->address = address;
}

void Recorder::finish() {
  decodePendingData();
  resolveLateValues();
  noteLinkage();
  for (SectionState& section : sections_) {
    const bool holdsCode = section.isCode && (!section.instructions.empty() || !section.labels.empty());
    const auto first = static_cast<InstructionId>(program_.instructions.size());
    for (const SymbolId id : section.labels) {
      Symbol& symbol = program_.symbols[id];
      symbol.section = holdsCode ? program_.sections.size() : Symbol::NoSection;
      symbol.instruction = holdsCode ? symbol.instruction + first : NoInstruction;
    }
    if (!holdsCode)
      continue;
    if (first == 0)
      program_.instructions = std::move(section.instructions);
    else
      llvm::append_range(program_.instructions, section.instructions);
    section.instructions = {};
    program_.sections.push_back({first, static_cast<InstructionId>(program_.instructions.size())});
  }
}

} // namespace wavelens

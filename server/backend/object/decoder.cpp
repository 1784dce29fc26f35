#include "backend/object/decoder.h"

#include "target/gpu.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

namespace wavelens::object {

struct Decoder::Parts {
  explicit Parts(const llvm::MCSubtargetInfo& gpu) : subtarget(gpu) {}

  const llvm::MCSubtargetInfo& subtarget;
  const llvm::Triple& triple = subtarget.getTargetTriple();
  const llvm::Target& target = amdgpuTarget();
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  std::unique_ptr<llvm::MCAsmInfo> syntax{target.createMCAsmInfo(*registers, triple, options)};
  std::unique_ptr<llvm::MCInstrInfo> opcodes{target.createMCInstrInfo()};
  llvm::MCContext context{triple, syntax.get(), registers.get(), &subtarget};
  std::unique_ptr<llvm::MCDisassembler> disassembler{target.createMCDisassembler(subtarget, context)};
  std::unique_ptr<llvm::MCInstPrinter> printer{
      target.createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers)};
};

Decoder::Decoder(const Gpu& gpu) : parts_(std::make_unique<Parts>(gpu.subtarget())) {}

Decoder::~Decoder() = default;

std::optional<Decoded> Decoder::decode(std::string_view bytes, std::uint64_t offset) const {
  llvm::MCInst instruction;
  std::uint64_t size = 0;
  if (parts_->disassembler->getInstruction(instruction, size, llvm::arrayRefFromStringRef(bytes), offset,
                                           llvm::nulls()) != llvm::MCDisassembler::Success)
    return std::nullopt;
  std::string text;
  llvm::raw_string_ostream stream(text);
  parts_->printer->printInst(&instruction, offset, "", parts_->subtarget, stream);
  Decoded decoded{llvm::StringRef(text).trim().str(), static_cast<std::uint32_t>(size)};
  const auto operands = parts_->opcodes->get(instruction.getOpcode()).operands();
  for (unsigned i = 0; i < operands.size() && i < instruction.size(); ++i)
    if (operands[i].OperandType == llvm::MCOI::OPERAND_PCREL && instruction.getOperand(i).isImm() &&
        size == 4)
      decoded.target = offset + size + static_cast<std::int16_t>(instruction.getOperand(i).getImm()) * 4;
  return decoded;
}

} // namespace wavelens::object

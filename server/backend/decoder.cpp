#include "backend/decoder.h"

#include "isa/opcodes.h"
#include "target/gpu.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace wavelens {

/// The disassembler has a context of its own, since it defines symbols there.
struct Decoder::Parts {
  explicit Parts(const Gpu& gpu)
      : subtarget(gpu.subtarget()), hasLoneCmpx(gpu.isAtLeast(Generation::Gfx10)),
        disassembler(gpu.isAtLeast(Generation::Gfx8) ? amdgpuTarget().createMCDisassembler(subtarget, context)
                                                     : nullptr) {}

  const llvm::MCSubtargetInfo& subtarget;
  bool hasLoneCmpx;
  const llvm::Triple& triple = subtarget.getTargetTriple();
  std::unique_ptr<llvm::MCAsmInfo> syntax{amdgpuTarget().createMCAsmInfo(llvmRegisters(), triple, {})};
  llvm::MCContext context{triple, syntax.get(), &llvmRegisters(), &subtarget};
  /// LLVM has none for GFX6 and GFX7.
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::unique_ptr<llvm::MCInstPrinter> printer{
      amdgpuTarget().createMCInstPrinter(triple, 0, *syntax, llvmInstructions(), llvmRegisters())};
};

Decoder::Decoder(const Gpu& gpu) : parts_(std::make_unique<Parts>(gpu)) {}

Decoder::~Decoder() = default;

std::size_t Decoder::decode(std::string_view bytes, llvm::MCInst& instruction) const {
  std::uint64_t size = 0;
  const bool isDecoded = parts_->disassembler && parts_->disassembler->getInstruction(
                                                     instruction, size, llvm::arrayRefFromStringRef(bytes), 0,
                                                     llvm::nulls()) == llvm::MCDisassembler::Success;
  // The long form of v_cmpx has no destination from GFX10. Older compilers left 0 in that field, where LLVM
  // now wants EXEC.
  constexpr std::size_t LongSize = 8, LongestSize = 12;
  constexpr char ExecField = 0x7E, LongCompare = '\xD4';
  if (!isDecoded && parts_->hasLoneCmpx && bytes.size() >= LongSize && bytes[3] == LongCompare &&
      bytes[0] == 0) {
    instruction.clear();
    const std::size_t mended = decode(ExecField + std::string(bytes.substr(1, LongestSize - 1)), instruction);
    return mended != 0 && llvmInstructions().getName(instruction.getOpcode()).starts_with("V_CMPX") ? mended
                                                                                                    : 0;
  }
  return isDecoded && llvm::all_of(instruction, std::mem_fn(&llvm::MCOperand::isValid)) ? size : 0;
}

std::string Decoder::print(const llvm::MCInst& instruction) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  parts_->printer->printInst(&instruction, 0, "", parts_->subtarget, stream);
  return llvm::StringRef(text).trim().str();
}

} // namespace wavelens

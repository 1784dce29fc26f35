#include "backend/assembly/decoder.h"

#include "isa/opcodes.h"
#include "target/gpu.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace wavelens {

/// It has a context of its own, since it defines symbols there.
struct Decoder::Disassembler {
  explicit Disassembler(const llvm::MCSubtargetInfo& gpu)
      : syntax(amdgpuTarget().createMCAsmInfo(llvmRegisters(), gpu.getTargetTriple(), {})),
        context(gpu.getTargetTriple(), syntax.get(), &llvmRegisters(), &gpu),
        real(amdgpuTarget().createMCDisassembler(gpu, context)) {}

  std::unique_ptr<llvm::MCAsmInfo> syntax;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> real;
};

Decoder::Decoder(Target target) : target_(std::move(target)) {}

Decoder::~Decoder() = default;

std::size_t Decoder::decode(std::string_view bytes, llvm::MCInst& instruction) {
  if (!disassembler_) {
    const Gpu& gpu = Gpu::of(target_);
    // LLVM cannot disassemble GFX6 and GFX7.
    if (gpu.major < 8)
      return 0;
    disassembler_ = std::make_unique<Disassembler>(gpu.subtarget());
  }
  std::uint64_t size = 0;
  const auto status = disassembler_->real->getInstruction(
      instruction, size, llvm::arrayRefFromStringRef(bytes), 0, llvm::nulls());
  const bool isWhole =
      llvm::all_of(instruction, [](const llvm::MCOperand& operand) { return operand.isValid(); });
  return status == llvm::MCDisassembler::Success && isWhole ? size : 0;
}

} // namespace wavelens

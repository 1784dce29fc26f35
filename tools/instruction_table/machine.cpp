#include "machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

namespace wavelens::table {
namespace {

/// A mnemonic without operands draws one of these only if the GPU lacks it.
void noteRejection(const llvm::SMDiagnostic& diagnostic, void* accepted) {
  const llvm::StringRef message = diagnostic.getMessage();
  if (message.starts_with("invalid instruction") || message.starts_with("instruction not supported") ||
      message.ends_with("variant of this instruction is not supported"))
    (*static_cast<std::vector<bool>*>(accepted))[diagnostic.getLineNo() - 1] = false;
}

} // namespace

Machine::Machine() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  std::string error;
  target = llvm::TargetRegistry::lookupTarget(triple, error);
  registers.reset(target->createMCRegInfo(triple));
  instructions.reset(target->createMCInstrInfo());
  syntax.reset(target->createMCAsmInfo(*registers, triple, llvm::MCTargetOptions()));
  printer.reset(target->createMCInstPrinter(triple, 0, *syntax, *instructions, *registers));
}

std::unique_ptr<llvm::MCSubtargetInfo> Machine::subtarget(const std::string& gpu,
                                                          const char* features) const {
  return std::unique_ptr<llvm::MCSubtargetInfo>(target->createMCSubtargetInfo(triple, gpu, features));
}

std::vector<bool> probe(const Machine& machine, const std::string& gpu,
                        const std::vector<std::string>& mnemonics) {
  std::vector<bool> accepted(mnemonics.size(), true);
  const std::string text = llvm::join(mnemonics, "\n");
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  sources.setDiagHandler(noteRejection, &accepted);
  const auto subtarget = machine.subtarget(gpu);
  const llvm::MCTargetOptions options;
  llvm::MCContext context(machine.triple, machine.syntax.get(), machine.registers.get(), subtarget.get(),
                          &sources);
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(
      machine.target->createMCObjectFileInfo(context, false));
  context.setObjectFileInfo(sections.get());
  const std::unique_ptr<llvm::MCStreamer> streamer(machine.target->createNullStreamer(context));
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, *streamer, *machine.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> targetParser(
      machine.target->createMCAsmParser(*subtarget, *parser, *machine.instructions, options));
  parser->setTargetParser(*targetParser);
  parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true);
  return accepted;
}

} // namespace wavelens::table

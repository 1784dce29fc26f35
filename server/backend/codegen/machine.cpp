#include "backend/codegen/machine.h"

#include "target/gpu.h"

#include <llvm-c/Target.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/InitializePasses.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

namespace wavelens::codegen {
namespace {

void registerCodeGenerator() {
  amdgpuTarget();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUAsmPrinter();
  llvm::PassRegistry& registry = *llvm::PassRegistry::getPassRegistry();
  llvm::initializeCore(registry);
  llvm::initializeCodeGen(registry);
  llvm::initializeScalarOpts(registry);
  llvm::initializeVectorization(registry);
  llvm::initializeTransformUtils(registry);
  static const llvm::codegen::RegisterCodeGenFlags Flags;
}

void setOption(llvm::StringRef name, llvm::StringRef value) {
  if (llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name))
    option->addOccurrence(0, name, value);
}

StatedStart startAt(llvm::StringRef value, bool isAfter) {
  const auto [pass, number] = value.split(',');
  unsigned instance = 0;
  number.getAsInteger(10, instance);
  return {{pass.str()}, isAfter, instance};
}

/// From `a,b` or `machine-function(require<a>,b)`. Words that name no pass do no harm.
StatedStart startAtFirstOf(llvm::StringRef list) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(list, words, ",()'\"");
  StatedStart start;
  for (const llvm::StringRef word : words)
    start.passes.push_back(word.split('<').first.str());
  return start;
}

} // namespace

Machine::Machine(const Target& target, const std::vector<std::string>& flags, bool readsMir)
    : target_(target) {
  registerCodeGenerator();
  llvm::CodeGenOptLevel level = llvm::CodeGenOptLevel::Default;
  for (const llvm::StringRef flag : flags) {
    const auto [name, value] = flag.ltrim('-').split('=');
    if (name.starts_with("O"))
      level = llvm::CodeGenOpt::parseLevel(flag.back()).value_or(level);
    else if (name == "start-before" || name == "start-after")
      statedStart_ = startAt(value, name == "start-after");
    else if (name == "run-pass" || name == "passes")
      statedStart_ = readsMir ? startAtFirstOf(value) : statedStart_;
    // Falling back to the other selector would throw the MIR away and compile its stand-in IR.
    else if (!name.starts_with("stop-") && !(readsMir && name == "global-isel-abort"))
      setOption(name, value);
  }
  const llvm::Triple triple(llvm::Triple::normalize(target.triple));
  llvm::TargetOptions options = llvm::codegen::InitTargetOptionsFromCodeGenFlags(triple);
  options.MCOptions.AsmVerbose = true;
  machine_.reset(amdgpuTarget().createTargetMachine(triple, target.cpu, target.features, options,
                                                    std::nullopt, std::nullopt, level));
}

Machine::~Machine() = default;

std::string Machine::dataLayout() const { return machine_->createDataLayout().getStringRepresentation(); }

void Machine::applyTarget(llvm::Function& function) const {
  llvm::codegen::setFunctionAttributes(target_.cpu, target_.features, function);
}

} // namespace wavelens::codegen

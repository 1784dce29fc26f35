#include "backend/codegen/backend_errors.h"

#include "backend/codegen/places.h"
#include "backend/codegen/scanning.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/PrettyStackTrace.h>

namespace wavelens::codegen {
namespace {

/// Those that carry a debug location; LLVM's own casts do not know their common base.
const llvm::DiagnosticInfoWithLocationBase* withLocation(const llvm::DiagnosticInfo& info) {
  return dynamic_cast<const llvm::DiagnosticInfoWithLocationBase*>(&info);
}

const llvm::Instruction* instructionOf(const llvm::DiagnosticInfo& info) {
  if (const auto* generic = llvm::dyn_cast<llvm::DiagnosticInfoGeneric>(&info))
    return generic->getInstruction();
  const auto* assembly = llvm::dyn_cast<llvm::DiagnosticInfoInlineAsm>(&info);
  return assembly ? assembly->getInstruction() : nullptr;
}

std::string messageOf(const llvm::DiagnosticInfo& info) {
  if (const auto* unsupported = llvm::dyn_cast<llvm::DiagnosticInfoUnsupported>(&info))
    return unsupported->getMessage().str();
  std::string message;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info.print(printer);
  return withoutTags(message);
}

/// LLVM objects to reserved registers among the clobbers, but it has no other way to learn that these two
/// change.
bool listsOnlyM0OrExec(llvm::StringRef message) {
  return message.consume_front("inline asm clobber list contains reserved registers: ") &&
         llvm::all_of(llvm::split(message.trim(), ", "), [](llvm::StringRef name) {
           return isOneOf(name, {"m0", "exec", "exec_lo", "exec_hi"});
         });
}

/// "Cannot select" names an intrinsic that the GPU lacks, without its types.
std::optional<Range> findIntrinsicCall(std::string_view reason, const llvm::Function& function) {
  const std::size_t at = reason.find("llvm.");
  if (at == std::string_view::npos)
    return std::nullopt;
  const std::string_view name = reason.substr(at, tokenAt(reason, at).size());
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        call && call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic &&
        llvm::Intrinsic::getBaseName(call->getIntrinsicID()) == llvm::StringRef(name))
      return placeOf(call->getDebugLoc());
  return std::nullopt;
}

/// GlobalISel prints the instruction that it fails on, without its debug location.
std::optional<Range> findPrintedInstruction(std::string_view reason, const llvm::MachineFunction& code) {
  for (const llvm::MachineBasicBlock& block : code)
    for (const llvm::MachineInstr& instruction : block) {
      if (!contains(reason, code.getSubtarget().getInstrInfo()->getName(instruction.getOpcode())))
        continue;
      std::string printed;
      llvm::raw_string_ostream stream(printed);
      instruction.print(stream, /*IsStandalone=*/true, /*SkipOpers=*/false, /*SkipDebugLoc=*/true,
                        /*AddNewLine=*/false);
      if (contains(reason, printed))
        return placeOf(instruction.getDebugLoc());
    }
  return std::nullopt;
}

} // namespace

const llvm::Function* functionInProgress(const llvm::Module& module) {
  for (const auto* entry = static_cast<const llvm::PrettyStackTraceEntry*>(llvm::SavePrettyStackState());
       entry; entry = entry->getNextEntry()) {
    std::string line;
    llvm::raw_string_ostream stream(line);
    entry->print(stream);
    if (const std::string name = activityOf(line).function; !name.empty())
      return module.getFunction(name);
  }
  return nullptr;
}

std::optional<BackendError> errorOf(const llvm::DiagnosticInfo& info, const llvm::Module& module) {
  const bool isError = info.getSeverity() == llvm::DS_Error;
  if (!isError && info.getSeverity() != llvm::DS_Warning)
    return std::nullopt;
  BackendError error{.spoilsCode = isError && !llvm::isa<llvm::DiagnosticInfoResourceLimit>(info)};
  std::optional<Range> place;
  if (const llvm::DiagnosticInfoWithLocationBase* located = withLocation(info)) {
    error.function = &located->getFunction();
    if (located->isLocationAvailable())
      place = placeOf(located->getLocation().getRelativePath(), located->getLocation().getLine(),
                      located->getLocation().getColumn());
  } else {
    error.function = functionInProgress(module);
    if (const llvm::Instruction* instruction = instructionOf(info))
      place = placeOf(instruction->getDebugLoc());
  }
  error.diagnostic =
      llvmDiagnostic(place.value_or(Range{}), messageOf(info), isError ? Severity::Error : Severity::Warning);
  if (!isError && listsOnlyM0OrExec(error.diagnostic.message))
    error.diagnostic.severity = Severity::Information;
  return error;
}

Diagnostic fatalErrorOf(std::string_view reason, const llvm::Function* function,
                        const llvm::MachineFunction* code) {
  // The lines after the first print the operands of a node, each with its own place.
  const std::string_view firstLine = reason.substr(0, reason.find('\n'));
  std::optional<Range> place = placeIn(firstLine);
  if (!place && code)
    place = findPrintedInstruction(reason, *code);
  if (!place && function)
    place = findIntrinsicCall(firstLine, *function);
  std::string message = withoutTags(firstLine.substr(0, firstLine.find(" (in function: ")));
  if (function && lowerCase(message).starts_with("cannot select"))
    message += concat("; LLVM 22 has no instruction for this on ",
                      function->getFnAttribute("target-cpu").getValueAsString());
  return llvmDiagnostic(place.value_or(Range{}), std::move(message));
}

} // namespace wavelens::codegen

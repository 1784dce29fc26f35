// What the code generator says while it runs, put on the file's lines.
#pragma once

#include "backend/codegen/messages.h"

namespace llvm {
class DiagnosticInfo;
class Function;
class MachineFunction;
class Module;
} // namespace llvm

namespace wavelens::codegen {

struct BackendError {
  /// Its range is empty where LLVM names no instruction.
  Diagnostic diagnostic;
  const llvm::Function* function = nullptr;
  /// The function's code is made up from here on, so nothing should be concluded from it.
  bool spoilsCode = false;
};

/// The function that a pass is running on, or null.
const llvm::Function* functionInProgress(const llvm::Module& module);

/// Nothing for remarks and notes.
std::optional<BackendError> errorOf(const llvm::DiagnosticInfo& info, const llvm::Module& module);

/// For an error that ends the process. Both functions may be null.
Diagnostic fatalErrorOf(std::string_view reason, const llvm::Function* function,
                        const llvm::MachineFunction* code);

} // namespace wavelens::codegen

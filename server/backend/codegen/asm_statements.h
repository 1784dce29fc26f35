// Reads an INLINEASM instruction as the assembly printer meets it.
#pragma once

#include "backend/codegen/messages.h"

namespace llvm {
class AsmPrinter;
class MachineInstr;
} // namespace llvm

namespace wavelens::codegen {

/// `nearby` is its place if LLVM has lost that.
PrintedStatement readStatement(const llvm::MachineInstr& instruction, llvm::AsmPrinter& printer,
                               Range nearby);

} // namespace wavelens::codegen

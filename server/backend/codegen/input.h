// An IR or MIR file as LLVM has read it, inside a worker. The worker exits without freeing any of it.
#pragma once

#include "backend/codegen/messages.h"
#include "backend/codegen/mir_layout.h"

namespace llvm {
class Function;
class MachineModuleInfoWrapperPass;
class Module;
} // namespace llvm

namespace wavelens::codegen {

class Machine;

/// A function that the file defines.
struct Definition {
  /// Null for MIR that did not parse.
  llvm::Function* function = nullptr;
  Range name;
  Range extent;
  bool isSound = true;
  /// Only for MIR.
  std::optional<MirDocument> document;
};

struct Input {
  /// Null unless all outside the functions is sound. Each instruction carries its place; see places.h.
  llvm::Module* module = nullptr;
  /// Holds the machine functions of MIR.
  llvm::MachineModuleInfoWrapperPass* machineModule = nullptr;
  /// In the file's order.
  std::vector<Definition> definitions;
  std::vector<Diagnostic> diagnostics;
  SourceLines sourceLines;
};

/// `text` ends with a NUL and outlives the result.
Input readIr(const std::string& text, const Machine& machine);
/// Stores one more than the start of the document that it is reading in workerProgress().
Input readMir(const Source& source, const Machine& machine);

} // namespace wavelens::codegen

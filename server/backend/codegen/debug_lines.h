// Turns the `!dbg` and `!srcloc` of IR and MIR into the program's source lines, before tags replace them.
#pragma once

#include "program/source_map.h"

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class DIFile;
class DILocation;
class Function;
class Instruction;
} // namespace llvm

namespace wavelens::codegen {

class DebugLines {
public:
  /// What lies in `extent` but is no instruction has the line of the function itself.
  void addFunction(const llvm::Function& function, Range extent);
  void addInstruction(const llvm::Instruction& instruction, Range place);
  void addMachineInstruction(const llvm::DILocation* location, Range place);

  SourceLines finish() { return builder_.finish(); }

private:
  std::uint32_t fileOf(const llvm::DIFile& file);
  SourcePlaceId placeOf(const llvm::DILocation* location);

  SourceLinesBuilder builder_;
  llvm::DenseMap<const llvm::DIFile*, std::uint32_t> files_;
  llvm::DenseMap<const llvm::DILocation*, SourcePlaceId> places_;
  /// The function that was added last has debug information.
  bool hasLines_ = false;
};

} // namespace wavelens::codegen

// Takes the assembly printer's text function by function, and notes which instruction each line came from.
#pragma once

#include "backend/codegen/messages.h"

#include <functional>

namespace llvm {
class AsmPrinter;
class MachineInstr;
class Pass;
} // namespace llvm

namespace wavelens::codegen {

class Transcript {
public:
  /// `printed` gives all that the printer has written so far.
  Transcript(std::function<std::string_view()> printed, Generated& output)
      : printed_(std::move(printed)), output_(output) {}

  /// False if the pass is not the assembly printer.
  bool listenTo(llvm::Pass& pass);

  void beginFunction(Range name);
  /// Gives the function's text. Of one that is not kept, only what other functions refer to is.
  std::string_view endFunction(bool isKept);
  /// The `asm` statements of the function that has just ended.
  std::vector<PrintedStatement> takeStatements() { return std::move(statements_); }
  void endModule();

  void beginInstruction(const llvm::MachineInstr& instruction);
  void endInstruction();
  /// The place of the instruction that is being printed.
  std::optional<Range> placeInProgress() const;

private:
  void mark(Offset at, const llvm::MachineInstr& instruction);
  void markBundle(const llvm::MachineInstr& header);
  std::string_view takePrinted();

  std::function<std::string_view()> printed_;
  Generated& output_;
  Offset taken_ = 0;
  Range name_;
  Range lastPlace_;
  /// Of the function being printed, by offsets in the printer's text.
  std::vector<Mark> marks_;
  std::vector<PrintedStatement> statements_;
  llvm::AsmPrinter* printer_ = nullptr;
  const llvm::MachineInstr* instruction_ = nullptr;
};

} // namespace wavelens::codegen

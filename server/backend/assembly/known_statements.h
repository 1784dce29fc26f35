// Unrolled code and a code object's listing repeat few statements many times, and LLVM takes far longer to
// parse an instruction than to emit one. So a statement is parsed once, and each repeat emits what it gave.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/MC/MCInst.h>

#include <deque>
#include <string_view>

namespace wavelens {

class KnownStatements {
public:
  struct Known {
    llvm::MCInst instruction;
    llvm::SmallString<16> encoding;
    /// How many changes had been noted when it was parsed.
    std::uint64_t changes = 0;
    bool usesVariables = false;
  };

  /// An instruction's statement starts. Its text must last as long as this object.
  void begin(std::string_view statement);
  /// What it gave before, if it would give the same now; else null, and LLVM has to parse it.
  const Known* repeated() const { return repeated_; }
  /// LLVM has parsed a number, a symbol, or anything else that stands between operators.
  void noteTerm(std::string_view text, bool isConstant);
  /// Each repeat has to draw it again.
  void noteDiagnostic() { parsed_ = {}; }
  /// The statement has become this instruction.
  void end(const llvm::MCInst& instruction, std::string_view encoding);

  void noteAssignment(std::string_view symbol);
  void noteDirective(std::string_view directive);

private:
  llvm::DenseMap<llvm::StringRef, Known*> byText_;
  std::deque<Known> known_;
  const Known* repeated_ = nullptr;
  /// The statement that LLVM is parsing; empty once it has shown that it cannot be kept.
  std::string_view parsed_;
  bool usesVariables_ = false;
  /// The assignments and directives so far that may alter what a statement gives, and which of them was the
  /// last that may do so for a statement without variables.
  std::uint64_t changes_ = 0;
  std::uint64_t lastChangeForAll_ = 0;
};

} // namespace wavelens

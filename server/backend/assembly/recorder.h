// Builds the program's code and symbols from what the assembler emits. It lays sections out itself, because
// LLVM does so only for a file without errors.
#pragma once

#include "backend/decoder.h"
#include "program/program.h"
#include "target/target.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <deque>

namespace llvm {
class MCExpr;
class MCInst;
class MCSection;
class MCSymbol;
} // namespace llvm

namespace wavelens {

class Recorder {
public:
  Recorder(Program& program, const Target& target, std::size_t expectedInstructions);

  void switchSection(const llvm::MCSection& section, std::uint32_t subsection);
  void instruction(const llvm::MCInst& instruction, std::string_view encoding, Site site);
  /// Code that we cannot read.
  void opaque(Site site, std::uint64_t size = 0);
  /// In code, these are decoded as instructions.
  void data(std::string_view bytes, Site site);
  /// Bytes that are no part of the code.
  void skip(std::uint64_t size);
  void align(std::uint64_t alignment, std::uint64_t mostBytes, Site site);
  /// A listing says where its next instruction is. What it leaves out is code that we cannot read.
  void moveTo(std::uint64_t address, Site site);

  void label(const llvm::MCSymbol& symbol, Site site);
  void assign(const llvm::MCSymbol& symbol, const llvm::MCExpr& value, Site site, std::string_view statement);
  SymbolId symbolNamed(llvm::StringRef name);
  /// The last label of the current section, if nothing follows it yet.
  SymbolId labelHere() const;

  std::uint64_t address() const { return section_->address; }
  bool inCode() const { return section_->isCode; }
  /// The text has set a symbol. Those that LLVM sets itself do not count.
  bool hasVariables() const { return hasVariables_; }
  std::uint64_t instructionCount() const { return instructionCount_; }
  std::uint64_t undecodedWords() const { return undecodedWords_; }

  /// The value of an expression once all symbols are known, labels included.
  std::optional<std::int64_t> evaluate(const llvm::MCExpr& expression);
  void finish();

private:
  struct SectionState {
    bool isCode = false;
    std::uint64_t address = 0;
    std::vector<Instruction> instructions;
    std::vector<SymbolId> labels;
    /// The bits that s_set_vgpr_msb adds to the numbers of VGPRs.
    std::uint8_t vgprBanks = 0;
  };
  /// `offset` bytes after `symbol`, or just `offset`.
  struct Term {
    SymbolId symbol = NoSymbol;
    std::int64_t offset = 0;
    std::uint16_t specifier = 0;
  };
  struct LateOperand {
    std::size_t operand;
    const llvm::MCExpr* expression;
    bool isBranchTarget;
  };
  struct LateAssignment {
    SymbolId symbol;
    std::size_t assignment;
    const llvm::MCExpr* expression;
  };

  void append(const llvm::MCInst& instruction, std::string_view encoding, Site site);
  void appendOpaque(Site site, std::uint64_t size);
  Operand immediate(std::int64_t value);
  void applyVgprBanks(const Instruction& instruction);
  void decodePendingData();
  SymbolId idOf(const llvm::MCSymbol& symbol);
  std::optional<Term> reduce(const llvm::MCExpr& expression, unsigned depth);
  void resolveLateValues();
  /// How each label is linked, which is settled only at the end of the file.
  void noteLinkage();

  Program& program_;
  const Target& target_;
  /// Made on first use: most files write no instruction as data.
  std::optional<Decoder> decoder_;
  std::size_t expectedInstructions_;
  std::deque<SectionState> sections_;
  llvm::DenseMap<std::pair<const llvm::MCSection*, std::uint32_t>, SectionState*> sectionIndex_;
  SectionState* section_;
  std::uint64_t instructionCount_ = 0;
  std::uint64_t undecodedWords_ = 0;
  std::string pendingData_;
  /// Where in `pendingData_` each directive's bytes start.
  std::vector<std::pair<std::size_t, Site>> pendingSites_;
  std::vector<std::optional<Operand>> registerOperands_;

  llvm::StringMap<SymbolId> symbolIds_;
  llvm::DenseMap<const llvm::MCSymbol*, SymbolId> unnamedIds_;
  llvm::DenseMap<SymbolId, const SectionState*> labelSections_;
  llvm::DenseMap<const llvm::MCSymbol*, std::optional<Term>> variables_;
  std::vector<std::pair<SymbolId, const llvm::MCSymbol*>> lastingLabels_;
  bool hasVariables_ = false;
  std::vector<LateOperand> lateOperands_;
  std::vector<LateAssignment> lateAssignments_;
};

} // namespace wavelens

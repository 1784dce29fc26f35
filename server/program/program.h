// The one model that assembly, MIR, IR and code objects are all read into: instructions, symbols and
// declarations, each with the place that it came from. It holds what LLVM saw, and no conclusions. The
// backend makes it, and it never changes once it is analysed.
#pragma once

#include "program/declarations.h"
#include "program/source_lines.h"

#include <span>

namespace wavelens {

struct Compilation;
struct Preprocessing;

/// A section that holds code. Its instructions are consecutive, in the order of their addresses.
struct Section {
  InstructionId first = 0;
  InstructionId end = 0;
};

/// One `.set` or `=`.
struct Assignment {
  Site site;
  /// Nothing if the expression has no value, even at the end of the file.
  std::optional<std::int64_t> value;
};

struct Symbol {
  static constexpr std::uint32_t NoSection = std::numeric_limits<std::uint32_t>::max();

  std::string name;
  /// The label or the first assignment; empty if the file does not define the symbol.
  Site site;
  /// For a label in code: an index into Program::sections, its address, and the instruction that follows,
  /// which is the section's end if none does.
  std::uint32_t section = NoSection;
  std::uint32_t address = 0;
  InstructionId instruction = NoInstruction;
  /// From `.type` or `.amdgpu_hsa_kernel`, or a heading of a listing.
  bool isFunction = false;
  bool isGlobal = false;
  /// A `.L` or numeric label.
  bool isTemporary = false;
  /// In the order in which the assembler met them.
  std::vector<Assignment> assignments;
  /// For `F.private_seg_size`: the 16 of `16+max(...)`, which is the function's own frame.
  std::optional<std::int64_t> firstTerm;
  /// A directive such as `.extern`, `.type` or `.amdgpu_lds` names it, so another file may define it.
  bool isDeclared = false;
  /// For a label: it is global and not hidden, so a loader can find it.
  bool isExported = false;
  /// For a label: what the linker aligns its section to, in bytes.
  std::uint32_t sectionAlignment = 1;
  /// The 's' of `s[name]`, or 'v' or 'a', if the symbol numbers a register somewhere.
  char registerFile = 0;

  bool isCode() const { return section != NoSection; }
};

/// What only the assembler can see of an operand that is a number.
struct OperandNote {
  enum class Kind : std::uint8_t {
    /// The instruction keeps only the low `bits` of it, and takes those as unsigned or as signed.
    Cut,
    CutSigned,
    /// It is written as an integer, and read as a float of `bits`.
    IntegerAsFloat,
    /// It is written as `symbol`, perhaps plus a number.
    Named,
  };

  /// An index into Program::operands.
  std::uint32_t operand = 0;
  Kind kind = Kind::Cut;
  std::uint8_t bits = 0;
  SymbolId symbol = NoSymbol;
};

/// What one macro call became, before the calls inside it were expanded.
struct Expansion {
  ContextId context = TopLevel;
  /// Long ones are cut short.
  std::string text;
};

struct Program {
  /// The checked file, then all that it includes.
  std::vector<SourceRef> files;
  /// Included files that were looked for and not found.
  std::vector<std::string> missingFiles;
  std::vector<Context> contexts{Context{}};
  /// For the macro calls that are not themselves in a macro.
  std::vector<Expansion> expansions;
  std::vector<std::string> macroNames;

  std::vector<Section> sections;
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;
  std::vector<std::uint32_t> words;
  std::vector<std::int64_t> wideImmediates;
  std::vector<Reference> references;
  /// In the order of their operands.
  std::vector<OperandNote> operandNotes;
  std::vector<Symbol> symbols;
  std::vector<Declaration> declarations;
  SourceLines sourceLines;
  /// Of what data directives emit, without descriptors, metadata and distances between labels.
  std::uint64_t dataHash = 0;

  /// What LLVM said, and the limits and crashes that were met.
  std::vector<Diagnostic> diagnostics;
  /// The target id of an `.amdgcn_target` that the assembler met, also in a macro or an included file.
  std::string statedTarget;
  unsigned codeObjectVersion = 0;
  /// The text is an llvm-objdump listing or a driver's dump, which have no descriptors and no relocations.
  bool isListing = false;
  /// Register counts were read back from a binary, so they are rounded up to the granule.
  bool countsAreRounded = false;
  /// Some operand was worked out at the end of the file, as a distance between labels is.
  bool hasLabelDistances = false;
  /// For IR and MIR: what only the code generator knows. Sites are then in the IR or MIR.
  std::shared_ptr<const Compilation> compilation;
  /// Null unless the text went through the C preprocessor.
  std::shared_ptr<const Preprocessing> preprocessing;

  std::span<const Operand> operandsOf(const Instruction& instruction) const {
    return {operands.data() + instruction.firstOperand, instruction.operandCount};
  }
  std::span<const std::uint32_t> encodingOf(const Instruction& instruction) const {
    return {words.data() + instruction.firstWord, instruction.size / 4U};
  }
  /// No registers if the instruction has no such operand.
  Operand operand(const Instruction& instruction, Role role) const {
    const int index = instruction.info().operandOf(role);
    return index >= 0 && index < instruction.operandCount ? operands[instruction.firstOperand + index]
                                                          : Operand{};
  }
  RegRange registers(const Instruction& instruction, Role role) const {
    return operand(instruction, role).registers();
  }
  std::optional<std::int64_t> immediate(Operand operand) const {
    if (operand.kind() == Operand::Kind::Immediate)
      return operand.smallImmediate();
    if (operand.kind() == Operand::Kind::Wide)
      return wideImmediates[operand.index()];
    return std::nullopt;
  }
  std::optional<std::int64_t> immediate(const Instruction& instruction, Role role) const {
    return immediate(operand(instruction, role));
  }

  /// Calls `visit(Access)` for each register operand, the implicit ones last.
  template <typename Visitor>
  void forEachAccess(const Instruction& instruction, unsigned waveSize, Visitor visit) const {
    const OpcodeInfo& info = instruction.info();
    const std::size_t count = std::min<std::size_t>(instruction.operandCount, info.usage.size());
    for (std::size_t i = 0; i < count; ++i) {
      const RegRange range = operands[instruction.firstOperand + i].registers();
      if (!range.empty())
        visit(Access{range, info.usage[i], static_cast<int>(i)});
    }
    for (ImplicitOperand implicit : info.implicit) {
      // The scalar ALU always takes all of EXEC and VCC; lane masks are as wide as the wave.
      const bool isMask = implicit.registers.first == Reg::VccLo || implicit.registers.first == Reg::ExecLo;
      if (waveSize == 32 && isMask && !info.is(Trait::Sop1))
        implicit.registers.count = 1;
      visit(Access{implicit.registers, implicit.usage});
    }
  }

  /// SDWA that writes part of a register, with dst_unused:UNUSED_PRESERVE.
  bool keepsUnusedBytes(const Instruction& instruction) const {
    constexpr int Preserve = 2, WholeRegister = 6;
    return immediate(instruction, Role::DstUnused) == Preserve &&
           immediate(instruction, Role::DstSel) != WholeRegister;
  }
  /// An s_waitcnt that is written with its counters' names, which mean the same on every GPU.
  bool namesCounters(const Instruction& wait) const {
    return textAt(wait.site).find("cnt(") != std::string_view::npos;
  }
  /// It was decoded from a directive such as `.long`, or is padding.
  bool isData(const Instruction& instruction) const { return textAt(instruction.site).starts_with('.'); }
  /// It comes from a directive that nobody writes instructions with, such as `.float` or `.ascii`.
  bool isPlainlyData(const Instruction& instruction) const;
  std::span<const OperandNote> notesOn(const Instruction& instruction) const;
  /// Calls `visit(Site&)` for every place of the program but its diagnostics'.
  template <typename Visitor>
  void forEachSite(Visitor visit) {
    for (Instruction& instruction : instructions)
      visit(instruction.site);
    for (Context& context : std::span(contexts).subspan(1))
      visit(context.entry);
    for (Symbol& symbol : symbols) {
      visit(symbol.site);
      for (Assignment& assignment : symbol.assignments)
        visit(assignment.site);
    }
    for (Declaration& declaration : declarations) {
      visit(declaration.site);
      declaration.root.forEachSite(visit);
    }
    for (SourceMark& mark : sourceLines.marks)
      visit(mark.site);
  }
  /// The section that holds an instruction.
  const Section& sectionOf(InstructionId id) const;
  /// The instruction that starts at an address, or NoInstruction.
  InstructionId instructionAt(const Section& section, std::int64_t address) const;

  /// Where a site's text stands.
  Location spelling(Site site) const { return {contexts[site.context].file, site.range}; }
  std::string_view textAt(Site site) const { return files[contexts[site.context].file]->slice(site.range); }
  /// The statement of the checked file that led to a site: the outermost macro call or `.include`, or the
  /// site itself, also inside `.rept` and `.irp`.
  Range anchor(Site site) const;
  /// A diagnostic on the site's anchor, with the macro calls and includes in between as related locations.
  Diagnostic diagnose(Site site, std::string_view code, Severity severity, std::string message) const;
  /// "line 12", or "alloc.inc:12" for another file.
  std::string describe(Site site) const;

  /// The instructions written at a place in the checked file, or that the macro call there became. It
  /// scans all instructions.
  std::vector<InstructionId> instructionsAt(Offset offset) const;
  /// It scans all symbols.
  const Symbol* findSymbol(std::string_view name) const;
  /// The assignment in force at a place in the checked file, else the first one after it.
  const Assignment* assignmentAt(const Symbol& symbol, Offset offset) const;
};

} // namespace wavelens

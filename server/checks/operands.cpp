// Operands that assemble to something other than what they say.
#include "checks/checks.h"

#include "analysis/provenance.h"
#include "analysis/values.h"
#include "fixes/statement_edits.h"
#include "isa/operand_fields.h"
#include "text/strings.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

#include <set>

namespace wavelens {
namespace {

using Kind = OperandNote::Kind;

/// In IR and MIR, the author chose only the operands of inline assembly.
bool isAuthors(const Program& program, InstructionId id) {
  return !program.compilation || program.compilation->isInlineAssembly[id];
}

/// Calls `visit(InstructionId, const OperandNote&, value)` for the function's notes of one kind.
template <typename Visitor>
void forEachNote(const Checker& checker, Kind kind, Visitor visit) {
  const Program& program = checker.program;
  const bool hasAny = checker.function.analysis->results.get(
                          "kinds of operand notes",
                          [&] {
                            unsigned kinds = 0;
                            for (const OperandNote& note : program.operandNotes)
                              if (note.kind != Kind::Named || program.symbols[note.symbol].registerFile != 0)
                                kinds |= 1U << static_cast<unsigned>(note.kind);
                            return kinds;
                          }) >>
                          static_cast<unsigned>(kind) &
                      1;
  for (InstructionId id = checker.function.first; hasAny && id < checker.function.end; ++id)
    for (const OperandNote& note : program.notesOn(program.instructions[id]))
      if (note.kind == kind && (kind == Kind::Cut || isAuthors(program, id)))
        visit(id, note, program.immediate(program.operands[note.operand]).value_or(0));
}

void reportCut(const Checker& checker, InstructionId id, const OperandNote& note, std::int64_t value) {
  const Instruction& instruction = checker.program.instructions[id];
  const unsigned index = note.operand - instruction.firstOperand;
  const std::uint64_t kept = value & llvm::maskTrailingOnes<std::uint64_t>(note.bits);
  if (instruction.info().isSource(static_cast<int>(index))) {
    checker.warn(instruction.site, concat(static_cast<std::int32_t>(value), " is a 32-bit literal, which ",
                                          instruction.info().mnemonic, " extends with zeros to ", hex(kept),
                                          "; set the two halves apart"));
    return;
  }
  const std::string_view name = operandNameOf(instruction.opcode, index);
  const bool isOffset = static_cast<int>(index) == instruction.info().operandOf(Role::Offset);
  Diagnostic& found =
      checker.warn(instruction.site,
                   concat(name.empty() || name == "simm16" ? "" : concat(name, ':'), value,
                          " does not fit its field of ", counted(note.bits, "bit"), ", and is encoded as ",
                          kept, isOffset ? "; add the rest to a register of the address" : ""));
  // A compiler passes on a mask as its source has it.
  if (!isOffset && looksCompiled(checker.function) && !checker.program.compilation)
    found.severity = Severity::Information;
}

/// Such a wait is longer than was meant, and too short an s_nop is `hazard`, so no result is at stake here.
void reportUnheededBits(const Checker& checker) {
  for (InstructionId id = checker.function.first; id < checker.function.end; ++id) {
    const Instruction& instruction = checker.program.instructions[id];
    const OpcodeInfo& info = instruction.info();
    if (!info.has(Role::Simm16) || info.control != Control::Next)
      continue;
    const std::int64_t value = checker.program.immediate(instruction, Role::Simm16).value_or(0);
    const unsigned bits =
        value > 3 && value < UINT16_MAX ? heededBitsOf(info, *checker.function.gpu).value_or(16) : 16;
    if (bits < 16 && value >> bits != 0 && isAuthors(checker.program, id) &&
        !checker.program.isData(instruction))
      checker
          .warn(instruction.site, concat(info.mnemonic, " heeds only the low ", bits, " bits of ", value,
                                         ", so this is ", info.mnemonic, ' ', value % (1 << bits)))
          .severity = Severity::Information;
  }
}

/// The arguments are aligned, so here the whole address is known not to be.
void reportUnalignedLoads(const Checker& checker) {
  for (const InputLoad& load : valuesOf(checker.function).inputLoads)
    if (load.offset % 4 > 0 && load.size >= 4 && isAuthors(checker.program, load.instruction) &&
        checker.program.instructions[load.instruction].info().memory.isScalarLoad())
      checker
          .warn(checker.siteOf(load.instruction),
                concat("a scalar load drops the low two bits of its address, so this reads from byte ",
                       load.offset / 4 * 4, " and not from byte ", load.offset))
          .severity = looksCompiled(checker.function) ? Severity::Information : Severity::Warning;
}

/// A symbol that the file sets, and that is spelt much like `name`.
const Symbol* likelyMeant(const Program& program, llvm::StringRef name) {
  const unsigned most = std::min<std::size_t>(name.size() / 4, 2);
  for (const Symbol& symbol : program.symbols)
    if (!symbol.assignments.empty() && name.edit_distance_insensitive(symbol.name, true, most + 1) <= most)
      return &symbol;
  return nullptr;
}

} // namespace

void checkTruncatedOperands(const Checker& checker) {
  forEachNote(checker, Kind::Cut, [&](InstructionId id, const OperandNote& note, std::int64_t value) {
    reportCut(checker, id, note, value);
  });
  forEachNote(checker, Kind::CutSigned,
              [&](InstructionId id, const OperandNote& /*note*/, std::int64_t value) {
                checker
                    .warn(checker.siteOf(id),
                          concat(checker.program.instructions[id].info().mnemonic,
                                 " takes its 16 bits as signed, so ", value, " becomes ",
                                 static_cast<std::int16_t>(value), "; use the form with a 32-bit literal"))
                    .dependsOnGpu = false;
              });
  if (!declaresCode(checker.program))
    return;
  reportUnheededBits(checker);
  if (checker.function.isEntryPoint())
    reportUnalignedLoads(checker);
}

void checkUndefinedSymbols(const Checker& checker) {
  // Each search for a near name reads all symbols.
  constexpr std::size_t MostSuggestions = 20;
  const Program& program = checker.program;
  const Function& function = checker.function;
  // A line with an error may be the one that defines the symbol.
  if (function.analysis->target.abi() != Abi::Hsa || !declaresCode(program) ||
      !assemblesWhole(*function.analysis))
    return;
  std::set<SymbolId> reported;
  for (InstructionId id = function.first; id < function.end; ++id) {
    const Instruction& instruction = program.instructions[id];
    for (const Operand operand : program.operandsOf(instruction)) {
      if (operand.kind() != Operand::Kind::Symbolic || instruction.info().control != Control::Next)
        continue;
      // A suffix such as @rel32@lo asks the linker for an address, as a call of another file's function does.
      const Reference& reference = program.references[operand.index()];
      if (reference.symbol == NoSymbol || reference.kind != Reference::Kind::Plain)
        continue;
      const Symbol& symbol = program.symbols[reference.symbol];
      if (symbol.site.range.size() > 0 || symbol.isCode() || symbol.isDeclared ||
          !symbol.assignments.empty() || !reported.insert(reference.symbol).second)
        continue;
      const Symbol* meant =
          checker.found.size() < MostSuggestions ? likelyMeant(program, symbol.name) : nullptr;
      Diagnostic& found = checker.warn(
          instruction.site, concat("nothing defines or declares '", symbol.name,
                                   "', so the assembler leaves this literal to the linker; ",
                                   meant ? concat("did you mean '", meant->name, "'?")
                                         : "set it with .set or --defsym, or declare it with .extern"));
      found.dependsOnGpu = false;
      if (meant)
        offerEdit(found, concat("Write ", meant->name),
                  operandReplacement(program, instruction.site, symbol.name, meant->name));
    }
  }
}

void checkIntegersAsFloats(const Checker& checker) {
  // A test of the assembler tries each constant in each operand.
  if (checker.function.analysis->target.origin == "RUN line" && !declaresCode(checker.program))
    return;
  forEachNote(
      checker, Kind::IntegerAsFloat, [&](InstructionId id, const OperandNote& note, std::int64_t bits) {
        if (looksCompiled(checker.function) && !checker.program.compilation)
          return;
        const std::int64_t value =
            note.bits == 64 && bits % (1LL << 32) == 0 ? bits >> 32 : static_cast<std::int32_t>(bits);
        Diagnostic& found =
            checker.warn(checker.siteOf(id), concat(value, " is an integer, and as a float its bits are ",
                                                    value < 0 ? "a NaN" : "nearly 0", "; write ", value,
                                                    ".0 for the number, or hexadecimal for the bits"));
        found.severity = Severity::Hint;
        offerEdit(
            found, concat("Write ", value, ".0"),
            operandReplacement(checker.program, checker.siteOf(id), concat(value), concat(value, ".0")));
      });
}

void checkRegisterNumbers(const Checker& checker) {
  const Program& program = checker.program;
  forEachNote(checker, Kind::Named, [&](InstructionId id, const OperandNote& note, std::int64_t value) {
    const Symbol& symbol = program.symbols[note.symbol];
    const Instruction& instruction = program.instructions[id];
    // A symbol that is set again and again counts a repetition, and M0 takes register numbers for indexing.
    const bool isCounter = symbol.assignments.size() > 1 && symbol.name[0] != symbol.registerFile;
    if (symbol.registerFile == 0 || isCounter || instruction.info().control != Control::Next ||
        instruction.info().indexesRegisters || program.registers(instruction, Role::Sdst).first == Reg::M0)
      return;
    const std::string asRegister = concat(symbol.registerFile, '[', symbol.name, ']');
    Diagnostic& found =
        checker.warn(instruction.site,
                     concat('\'', symbol.name, "' numbers a register elsewhere, and here gives the constant ",
                            value, "; the register is ", asRegister));
    found.severity = Severity::Hint;
    offerEdit(found, concat("Write ", asRegister),
              operandReplacement(program, instruction.site, symbol.name, asRegister));
  });
}

} // namespace wavelens

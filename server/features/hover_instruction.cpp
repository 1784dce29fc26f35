// Hovers on an instruction of assembly or MIR, and on its registers.
#include "features/figures_hover.h"
#include "features/hover_parts.h"
#include "features/wait_hover.h"
#include "reference/descriptions.h"
#include "reference/mnemonics.h"
#include "syntax/statement.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens::hover {
namespace {

std::string codes(const std::vector<std::string>& words) {
  std::vector<std::string> spans(words.size());
  std::transform(words.begin(), words.end(), spans.begin(), markdown::code);
  return join(spans, ", ");
}

std::string_view accessOf(const reference::OperandForm& operand) {
  const Usage usage = operand.usage;
  if (operand.kind == "constant" || operand.kind == "label")
    return "";
  if (usage.tied)
    return "tied to the result";
  if (usage.written)
    return usage.read ? "read and written" : usage.partial ? "partly written" : "written";
  return usage.read ? "read" : "";
}

/// A list, since editors set a table's columns with no room between them.
std::string operandList(const std::vector<reference::OperandForm>& operands) {
  std::string list;
  for (const reference::OperandForm& operand : operands)
    if (const std::string_view access = accessOf(operand); operand.name != "::")
      list += concat("- ", markdown::code(operand.name), access.empty() ? "" : concat(" (", access, ')'),
                     operand.kind.empty() ? "" : ": ", operand.kind, '\n');
  return list;
}

/// LLVM lists M0 for LDS instructions, since before GFX9 it bounds their addresses. Later only a few read it.
bool onlySeemsToReadM0(const Program& program, const Instruction& instruction, const Gpu& gpu) {
  const OpcodeInfo& info = instruction.info();
  const bool hasNoAddress =
      !info.has(Role::Addr) || info.is(Trait::Gws) || info.mnemonic == "ds_ordered_count";
  return info.is(Trait::Ds) && gpu.isAtLeast(Generation::Gfx9) && !hasNoAddress &&
         program.immediate(instruction, Role::Gds).value_or(0) == 0;
}

/// The program holds the instruction, whose operands may be left out.
std::string implicitAccesses(const Program& program, const Instruction& instruction, const Gpu& gpu,
                             unsigned waveSize) {
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  program.forEachAccess(instruction, waveSize, [&](const Access& access) {
    if (access.operand < 0 &&
        !(access.registers.first == Reg::M0 && onlySeemsToReadM0(program, instruction, gpu)))
      (access.usage.written ? writes : reads).push_back(nameOf(access.registers));
  });
  return concat(reads.empty() ? "" : concat("- Also reads ", codes(reads), '\n'),
                writes.empty() ? "" : concat("- Also writes ", codes(writes), '\n'));
}

std::string bytesOf(const Program& program, const Instruction& instruction) {
  std::vector<std::string> bytes;
  for (const std::uint32_t word : program.encodingOf(instruction))
    for (unsigned shift = 0; shift < 32; shift += 8)
      bytes.push_back(hex(0x100 | (word >> shift & 0xFF)).substr(3));
  return join(bytes, " ");
}

std::string encodingLine(const Program& program, const std::vector<InstructionId>& ids) {
  const Instruction& first = program.instructions[ids.front()];
  const std::span<const Operand> operands = program.operandsOf(first);
  const bool isSymbolic = std::any_of(operands.begin(), operands.end(),
                                      [](Operand o) { return o.kind() == Operand::Kind::Symbolic; });
  return concat("- ", counted(first.size, "byte"), ": ", markdown::code(bytesOf(program, first)),
                isSymbolic ? ", before addresses are filled in" : "",
                ids.size() > 1 ? concat(", the first of ", ids.size(), " times that it is assembled") : "",
                '\n');
}

std::string gpusLine(std::string_view mnemonic, const Gpu* gpu) {
  const std::vector<std::string> gpus = gpusWithMnemonic(mnemonic);
  const bool isMissing = gpu && std::find(gpus.begin(), gpus.end(), gpu->name) == gpus.end();
  return gpus.empty() ? ""
                      : concat("- GPUs: ", summariseGpus(gpus),
                               isMissing ? concat("; **not ", gpu->name, "**") : "", '\n');
}

std::string instructionFiguresOf(const Subject& subject, const std::vector<InstructionId>& ids) {
  if (!subject.current())
    return {};
  return paragraphs({figuresOfWaits(subject.current()->analysis, ids),
                     ids.size() == 1 ? instructionFigures(*subject.current(), ids.front()) : ""});
}

/// The operands of the half of a VOPD instruction that the cursor is on.
void keepHalf(std::vector<reference::OperandForm>& operands, bool isSecond) {
  const auto pair = std::find_if(operands.begin(), operands.end(),
                                 [](const auto& operand) { return operand.name == "::"; });
  if (pair != operands.end())
    operands.erase(isSecond ? operands.begin() : pair, isSecond ? pair : operands.end());
}

unsigned waveSizeAt(const Subject& subject, const std::vector<InstructionId>& ids) {
  const Function* function = ids.empty() ? nullptr : subject.latest()->analysis.functionOf(ids.front());
  return function ? function->waveSize : subject.gpuOrDefault().waveSize;
}

} // namespace

std::string ofMnemonic(const Spot& spot) {
  const Subject& subject = spot.subject;
  const std::vector<InstructionId> ids =
      AssembledLines(subject, spot.line.range).instructionsOn(spot.line.range);
  const std::vector<reference::InstructionForm> forms = reference::formsOf(spot.text(), subject.gpu());
  if (ids.empty() && forms.empty())
    return {};
  // Without an assembled instruction, one with no operands still tells what its opcode reads and counts.
  static const Program nothing;
  const Program& program = ids.empty() ? nothing : subject.latest()->program();
  const Instruction instruction =
      ids.empty() ? Instruction{.opcode = forms.front().opcode} : program.instructions[ids.front()];
  std::vector<reference::OperandForm> operands =
      ids.empty() ? forms.front().operands : reference::writtenOperands(instruction.opcode, subject.gpu());
  if (!forms.empty())
    keepHalf(operands, &spot.token != syntax::operationAt(spot.line));
  const std::string mnemonic = forms.empty() ? instruction.info().mnemonic : lowerCase(spot.text());
  const std::vector<std::string> counters = countersOf(program, instruction, subject.gpuOrDefault());
  const std::string facts =
      concat(!ids.empty() && subject.current() ? encodingLine(program, ids) : "",
             implicitAccesses(program, instruction, subject.gpuOrDefault(), waveSizeAt(subject, ids)),
             counters.empty() ? "" : concat("- Counted by ", codes(counters), '\n'),
             gpusLine(mnemonic, subject.gpu()));
  const std::string encoding =
      mnemonic.starts_with("v_dual_") && ids.empty() ? "VOPD" : reference::encodingOf(instruction.opcode);
  // What this wait or access does here matters more than what its kind does anywhere.
  return sections({paragraphs({heading(mnemonic, encoding),
                               markdown::text(reference::describeMnemonic(mnemonic, subject.gpu()))}),
                   instructionFiguresOf(subject, ids), operandList(operands) + facts, ofPackedOperand(spot)});
}

std::string ofDecodedWords(const Spot& spot) {
  const syntax::Token* directive = syntax::operationAt(spot.line);
  const Snapshot* snapshot = spot.subject.current();
  if (!snapshot || !directive || !directive->has(syntax::IsDotted))
    return {};
  const Program& program = snapshot->program();
  const std::vector<InstructionId> ids =
      AssembledLines(spot.subject, spot.line.range).instructionsOn(spot.line.range);
  if (ids.empty())
    return {};
  constexpr std::size_t MostShown = 16;
  std::string listing;
  for (const InstructionId id : std::span(ids).first(std::min(ids.size(), MostShown)))
    listing += concat(spellDecoded(program, program.instructions[id], *snapshot->analysis.gpu), '\n');
  return sections({paragraphs({"Decodes to, without modifiers:", excerpt(listing, Language::Assembly)}),
                   ids.size() == 1 ? ofMnemonic(spot) : ""});
}

std::string ofMachineOpcode(const Spot& spot) {
  const Subject& subject = spot.subject;
  const std::optional<Opcode> opcode = opcodeNamed(spot.text());
  if (!opcode)
    return {};
  const std::vector<InstructionId> ids =
      AssembledLines(subject, spot.line.range).instructionsOn(spot.line.range);
  std::string facts = implicitAccesses(Program(), Instruction{.opcode = *opcode}, subject.gpuOrDefault(),
                                       waveSizeAt(subject, ids));
  if (const Snapshot* snapshot = subject.current(); snapshot && !ids.empty()) {
    const Program& program = snapshot->program();
    if (const std::vector<std::string> counters =
            countersOf(program, program.instructions[ids.front()], *snapshot->analysis.gpu);
        !counters.empty() && ids.size() == 1)
      facts += concat("- Counted by ", codes(counters), '\n');
  }
  return sections({paragraphs({heading(spot.text(), reference::encodingOf(*opcode)),
                               markdown::text(reference::describeMachineOpcode(spot.text()))}),
                   instructionFiguresOf(subject, ids),
                   operandList(reference::machineOperands(*opcode, subject.gpu())) + facts,
                   ofPackedOperand(spot)});
}

std::string ofRegister(const Spot& spot, const AssembledLines& lines, const RegisterOperand& operand) {
  const Subject& subject = spot.subject;
  const std::string_view written = spot.index().slice(operand.range);
  const std::string_view meaning =
      reference::SpecialRegisters.meaningOf(written.substr(written.starts_with('$')));
  if (operand.values.empty() || (operand.isSymbolic && subject.isUpdating()))
    return operand.isSymbolic && subject.isUpdating() ? figures(subject, {}) : entry(written, "", meaning);
  const RegRange registers = operand.values.front();
  const std::string_view file = isVgpr(registers.first)   ? "VGPR"
                                : isAgpr(registers.first) ? "AGPR"
                                : isSgpr(registers.first) ? "SGPR"
                                                          : "";
  const bool needsName = operand.isSymbolic || (written.starts_with('$') && !file.empty());
  const std::string title =
      concat(heading(written), needsName ? concat(" is ", markdown::code(describeValues(operand))) : "",
             file.empty() ? "" : " · ",
             file.empty()           ? ""
             : registers.count == 1 ? std::string(file)
                                    : counted(registers.count, file));
  const std::vector<InstructionId> ids = lines.instructionsOn(spot.line.range);
  const auto describe = [&](const Snapshot& snapshot) {
    // A line of a macro has other values each time. One of MIR may become several instructions, and its
    // registers may be placeholders that none of them has.
    std::optional<InstructionId> first;
    const Program& program = snapshot.program();
    for (const InstructionId id :
         ids.size() == 1 || subject.language() == Language::Mir ? ids : std::vector<InstructionId>())
      program.forEachAccess(program.instructions[id], waveSizeAt(subject, ids), [&](const Access& access) {
        if (!first && access.registers.overlaps(registers))
          first = id;
      });
    return first ? registerFigures(snapshot, *first, registers) : "";
  };
  return sections({paragraphs({title, markdown::text(meaning)}),
                   syntax::operationAt(spot.line) ? figures(subject, describe) : ""});
}

} // namespace wavelens::hover

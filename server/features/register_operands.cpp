#include "features/register_operands.h"

#include "features/anchors.h"
#include "reference/forms.h"
#include "syntax/scanner.h"
#include "syntax/statement.h"
#include "text/strings.h"

#include <utility>

namespace wavelens {

using syntax::Token;
using syntax::TokenKind;
using syntax::Tokens;

namespace {

/// In assembly or in MIR.
RegRange registersCalled(std::string_view word) {
  const RegRange named = registersSpelt(word).value_or(registersNamed(word).value_or(RegRange{}));
  return named.first == Reg::Other ? RegRange{} : named;
}

/// 'v', 'a', 's' for numbered SGPRs, 't' for TTMPs, and a blank for the rest.
char fileOf(Reg reg) {
  return isVgpr(reg)                          ? 'v'
         : isAgpr(reg)                        ? 'a'
         : isSgpr(reg)                        ? 's'
         : reg >= Reg::Ttmp0 && reg < Reg::M0 ? 't'
                                              : ' ';
}

/// Sums of products, which is what people index registers with. Anything else has no value here.
template <typename ValueOfSymbol>
std::optional<std::int64_t> sumOfProducts(const syntax::Index& index, Tokens tokens,
                                          ValueOfSymbol valueOfSymbol) {
  constexpr std::int64_t Largest = 1 << 20;
  std::int64_t sum = 0;
  std::int64_t product = 1;
  for (std::size_t at = 0; at < tokens.size(); at += 2) {
    const std::string_view text = index.text(tokens[at]);
    const std::optional<std::int64_t> factor = tokens[at].kind == TokenKind::Symbol   ? valueOfSymbol(text)
                                               : tokens[at].kind == TokenKind::Number ? parseInteger(text)
                                                                                      : std::nullopt;
    if (!factor || *factor > Largest || *factor < -Largest || std::abs(product) > Largest)
      return std::nullopt;
    product *= *factor;
    if (at + 1 == tokens.size())
      return sum + product;
    if (!syntax::isPunctuation(index, tokens[at + 1], "+-*"))
      return std::nullopt;
    if (const std::string_view sign = index.text(tokens[at + 1]); sign != "*")
      sum += std::exchange(product, sign == "+" ? 1 : -1);
  }
  return std::nullopt;
}

/// From the `v` of `v[...]` to its closing bracket, or to the end if it has none.
Tokens throughBrackets(const syntax::Index& index, Tokens tokens) {
  int depth = 0;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    depth += syntax::isPunctuation(index, tokens[at], "[") - syntax::isPunctuation(index, tokens[at], "]");
    if (depth == 0)
      return tokens.first(at + 1);
  }
  return tokens;
}

} // namespace

bool RegisterOperand::overlaps(RegRange registers) const {
  return std::any_of(values.begin(), values.end(), [&](RegRange value) {
    return value.overlaps(registers) &&
           (value.half == Half::Whole || registers.half == Half::Whole || value.half == registers.half);
  });
}

AssembledLines::AssembledLines(const Subject& subject, Range range) : subject_(subject) {
  if (!subject.latest())
    return;
  // An end that was edited has no place in the old text, so all on that side is taken.
  const Offset begin = subject.toLatest({range.begin, range.begin}).value_or(Range{}).begin;
  const Offset end = subject.toLatest({range.end, range.end}).value_or(Range{0, ~0U}).end;
  const std::optional<Range> whole = subject.toLatest(range);
  const Range wanted = whole ? *whole : Range{begin, end};
  const Program& program = subject.latest()->program();
  for (InstructionId id = 0; id < program.instructions.size(); ++id)
    if (const Instruction& instruction = program.instructions[id];
        wanted.touches(instruction.site.range.begin) && instruction.opcode != Opcode::Opaque &&
        program.spelling(instruction.site).file == CheckedFile)
      starts_.emplace_back(instruction.site.range.begin, id);
  std::sort(starts_.begin(), starts_.end());
}

std::vector<InstructionId> AssembledLines::instructionsOn(Range line) const {
  std::vector<InstructionId> found;
  if (const std::optional<Range> old = subject_.toLatest(line))
    for (auto at = std::lower_bound(starts_.begin(), starts_.end(), std::pair(old->begin, 0U));
         at != starts_.end() && at->first < old->end; ++at)
      found.push_back(at->second);
  return found;
}

std::optional<std::int64_t> AssembledLines::valueOf(std::string_view symbol, Offset inLatest) const {
  const Program& program = subject_.latest()->program();
  if (symbols_.empty())
    for (const Symbol& candidate : program.symbols)
      if (!candidate.assignments.empty())
        symbols_.emplace(candidate.name, &candidate);
  const auto found = symbols_.find(symbol);
  const Assignment* assignment =
      found == symbols_.end() ? nullptr : program.assignmentAt(*found->second, inLatest);
  if (!assignment)
    return std::nullopt;
  // An includer's assignment has no place here, so it counts only if it is the symbol's one value.
  const auto [file, range] = anchorOf(program, assignment->site);
  const bool holds = file == CheckedFile ? range.end <= inLatest : found->second->assignments.size() == 1;
  return holds ? assignment->value : std::nullopt;
}

RegRange AssembledLines::evaluate(const syntax::Line& line, Tokens tokens, bool withSymbols) const {
  const syntax::Index& index = subject_.index();
  if (tokens.size() < 4)
    return {};
  const std::optional<Range> old = withSymbols ? subject_.toLatest(line.range) : std::nullopt;
  const auto symbol = [&](std::string_view name) {
    return old && old->begin > 0 ? valueOf(name, old->begin - 1) : std::nullopt;
  };
  const Tokens inside = tokens.subspan(2, tokens.size() - 3);
  const auto colon = std::find_if(inside.begin(), inside.end(),
                                  [&](const Token& t) { return syntax::isPunctuation(index, t, ":"); });
  const std::optional<std::int64_t> first = sumOfProducts(index, {inside.begin(), colon}, symbol);
  return registersIn(index.text(tokens.front()), first,
                     colon == inside.end() ? first : sumOfProducts(index, {colon + 1, inside.end()}, symbol));
}

/// Within one register file, the text and the instruction list their operands in the same order. Where they
/// differ in number, as when a macro's argument is a register, nothing is concluded.
void AssembledLines::align(std::vector<RegisterOperand>& operands, const std::vector<char>& files,
                           const Instruction& instruction) const {
  const std::span<const Operand> assembled = subject_.latest()->program().operandsOf(instruction);
  const std::vector<unsigned> order = reference::writtenOrder(instruction.opcode);
  for (const char file : {'v', 'a', 's', 't'}) {
    std::vector<unsigned> ofFile;
    for (const unsigned at : order)
      if (at < assembled.size() && !assembled[at].registers().empty() &&
          fileOf(assembled[at].registers().first) == file)
        ofFile.push_back(at);
    if (std::count(files.begin(), files.end(), file) != std::ssize(ofFile))
      continue;
    for (std::size_t at = 0, next = 0; at < operands.size(); ++at)
      if (files[at] == file) {
        RegisterOperand& operand = operands[at];
        const RegRange value = assembled[ofFile[next]].registers();
        operand.usage = instruction.info().usage[ofFile[next++]];
        if (operand.isSymbolic &&
            std::find(operand.values.begin(), operand.values.end(), value) == operand.values.end())
          operand.values.push_back(value);
      }
  }
}

std::vector<RegisterOperand> AssembledLines::registersOn(const syntax::Line& line) const {
  const syntax::Index& index = subject_.index();
  const bool isAssembly = index.language() == Language::Assembly;
  std::vector<RegisterOperand> operands;
  std::vector<Tokens> spans;
  std::vector<char> files;
  for (Tokens rest = line.tokens; !rest.empty();) {
    const Token& token = rest.front();
    const std::string_view word = index.text(token);
    const bool isIndexed = isAssembly && token.kind == TokenKind::Register && isRegisterFile(word);
    const Tokens span = isIndexed ? throughBrackets(index, rest) : rest.first(1);
    rest = rest.subspan(span.size());
    if (token.kind != TokenKind::Register)
      continue;
    const RegRange literal = isIndexed ? evaluate(line, span, false) : registersCalled(word);
    RegisterOperand& operand = operands.emplace_back(RegisterOperand{syntax::rangeOf(span)});
    constexpr std::size_t OneNumber = 4;
    const bool isPlain =
        span.size() == OneNumber || (span.size() == OneNumber + 2 && index.text(span[3]) == ":");
    operand.isSymbolic = isIndexed && (literal.empty() || !isPlain);
    if (!literal.empty())
      operand.values.push_back(literal);
    if (!isAssembly)
      operand.usage = Usage{.read = !token.defines(), .written = token.defines()};
    spans.push_back(span);
    files.push_back(isIndexed ? word.front() : literal.empty() ? ' ' : fileOf(literal.first));
  }
  if (!isAssembly || operands.empty() || !subject_.latest())
    return operands;
  const std::vector<InstructionId> instructions = instructionsOn(line.range);
  for (const InstructionId id : instructions)
    align(operands, files, subject_.latest()->program().instructions[id]);
  // The arguments of a macro call, and lines with errors. In a nest the symbols may have other values.
  for (std::size_t at = 0; at < operands.size() && instructions.empty(); ++at)
    if (operands[at].values.empty() && operands[at].isSymbolic && !index.structure().nestAt(line.range.begin))
      if (const RegRange value = evaluate(line, spans[at], true); !value.empty())
        operands[at].values.push_back(value);
  return operands;
}

bool AssembledLines::isWritten(const syntax::Line& line, const RegisterOperand& operand) const {
  if (operand.usage)
    return operand.usage->written;
  constexpr std::size_t MostTokensOfInstruction = 200;
  const syntax::Index& index = subject_.index();
  const Token* operation =
      line.tokens.size() > MostTokensOfInstruction ? nullptr : syntax::operationAt(line, operand.range.begin);
  if (!operation)
    return false;
  const Tokens tokens = syntax::tokensAfter(index, line, *operation);
  const std::size_t position =
      syntax::argumentAt(index, tokens, syntax::Separators::CommasAndBlanks, operand.range.begin);
  const std::vector<reference::InstructionForm> forms =
      reference::formsOf(index.text(*operation), subject_.gpu());
  return !forms.empty() && position < forms.front().operands.size() &&
         forms.front().operands[position].usage.written;
}

std::string spellDecoded(const Program& program, const Instruction& instruction, const Gpu& gpu) {
  const std::span<const Operand> assembled = program.operandsOf(instruction);
  std::vector<std::string> words;
  std::optional<std::int64_t> offset = program.immediate(instruction, Role::Offset);
  for (const reference::OperandForm& form : reference::writtenOperands(instruction.opcode, &gpu)) {
    if (form.indexes.empty())
      words.push_back(form.name);
    for (const unsigned at : form.indexes) {
      const Operand operand = at < assembled.size() ? assembled[at] : Operand();
      const std::optional<std::int64_t> value = program.immediate(operand);
      constexpr std::int64_t LargestDecimal = 64;
      words.push_back(!operand.registers().empty()         ? nameOf(operand.registers())
                      : !value                             ? "…"
                      : std::abs(*value) <= LargestDecimal ? concat(*value)
                                                           : hex(static_cast<std::uint32_t>(*value)));
      if (static_cast<int>(at) == instruction.info().operandOf(Role::Offset))
        offset.reset();
    }
  }
  return concat(instruction.info().mnemonic, words.empty() ? "" : " ", join(words, ", "),
                offset.value_or(0) != 0 ? concat(" offset:", *offset) : "");
}

const RegisterOperand* operandAt(const std::vector<RegisterOperand>& operands, Offset offset) {
  const auto found = std::find_if(operands.begin(), operands.end(),
                                  [&](const RegisterOperand& o) { return o.range.touches(offset); });
  return found == operands.end() ? nullptr : &*found;
}

std::string describeValues(const RegisterOperand& operand) {
  constexpr std::size_t MostShown = 3;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(operand.values.size(), MostShown); ++at)
    names.push_back(nameOf(operand.values[at]));
  return join(names, ", ") + (operand.values.size() > MostShown ? ", …" : "");
}

} // namespace wavelens

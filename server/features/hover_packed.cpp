// Finds the packed value that a token stands for, and shows its fields.
#include "features/hover_parts.h"
#include "syntax/statement.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens::hover {
namespace {

using syntax::Token;
using syntax::TokenKind;

std::string fieldTable(const std::optional<reference::Decoded>& decoded, std::uint32_t value) {
  if (!decoded)
    return {};
  const bool hasBits = std::any_of(decoded->fields.begin(), decoded->fields.end(),
                                   [](const auto& f) { return !f.bits.empty(); });
  std::vector<std::vector<std::string>> rows{{"Field", "Bits", "Value", "Meaning"}};
  for (const reference::Field& field : decoded->fields)
    rows.push_back(
        {markdown::code(field.name), field.bits, concat(field.value), markdown::text(field.meaning)});
  for (std::vector<std::string>& row : rows)
    row.erase(row.begin() + 1, row.begin() + (hasBits ? 1 : 2));
  return paragraphs({heading(hex(value), decoded->name), markdown::table(rows)});
}

std::string ofRegisterValue(const Spot& spot, std::optional<std::int64_t> number,
                            std::optional<std::int64_t> value) {
  return number && value
             ? fieldTable(reference::decodeRegister(*number, *value, spot.subject.gpuOrDefault()), *value)
             : "";
}

std::vector<std::int64_t> numbersIn(const Spot& spot, syntax::Tokens tokens) {
  std::vector<std::int64_t> numbers;
  for (const Token& token : tokens)
    if (const std::optional<std::int64_t> number = parseInteger(spot.index().text(token)))
      numbers.push_back(*number);
  return numbers;
}

/// The one instruction that the line became in the current analysis.
std::optional<InstructionId> currentInstruction(const Spot& spot) {
  if (!spot.subject.current())
    return std::nullopt;
  const std::vector<InstructionId> ids =
      AssembledLines(spot.subject, spot.line.range).instructionsOn(spot.line.range);
  return ids.size() == 1 ? std::optional(ids.front()) : std::nullopt;
}

/// `0x2e12 (COMPUTE_PGM_RSRC1): 0xaf0040`, or `compute_pgm_rsrc1 = 0xaf0040`.
std::string ofRegisterKey(const Spot& spot) {
  const std::vector<Token>& tokens = spot.line.tokens;
  const auto key =
      std::find_if(tokens.begin(), tokens.end(), [](const Token& t) { return t.kind == TokenKind::Key; });
  if (key == tokens.end())
    return {};
  const std::string_view name = spot.index().text(*key);
  const std::vector<std::int64_t> values = numbersIn(spot, {key + 1, tokens.end()});
  if (values.size() != 1)
    return {};
  if (name == "compute_pgm_resource_registers")
    return paragraphs(
        {ofRegisterValue(spot, reference::registerNumbered("COMPUTE_PGM_RSRC1"), values.front()),
         ofRegisterValue(spot, reference::registerNumbered("COMPUTE_PGM_RSRC2"), values.front() >> 32)});
  const std::optional<std::int64_t> number = parseInteger(name.substr(0, name.find(' ')));
  return ofRegisterValue(
      spot, number ? number : std::optional<std::int64_t>(reference::registerNumbered(name)), values.front());
}

/// The pairs of `.AMDGPU.config` and of `.amd_amdgpu_pal_metadata`, whose values may be expressions.
std::string ofRegisterPair(const Spot& spot) {
  if (!spot.subject.current() || spot.subject.language() != Language::Assembly)
    return {};
  const Program& program = spot.subject.current()->program();
  const auto isHere = [&](Site site) {
    return program.spelling(site).file == CheckedFile && site.range.touches(spot.token.range.begin);
  };
  for (const Declaration& declaration : program.declarations)
    for (const Setting& pair : declaration.root.children)
      if (isHere(pair.keySite) || isHere(pair.valueSite))
        if (std::string table = ofRegisterValue(spot, parseInteger(pair.key), pair.number); !table.empty())
          return table;
  return {};
}

/// A constant that is moved into the fourth register of what the function uses as a buffer descriptor.
std::string ofLastWordOfBuffer(const Spot& spot) {
  const std::optional<InstructionId> id = currentInstruction(spot);
  if (!id)
    return {};
  const Snapshot& snapshot = *spot.subject.current();
  const Program& program = snapshot.program();
  const Instruction& move = program.instructions[*id];
  const RegRange destination = program.registers(move, Role::Sdst);
  const std::optional<std::int64_t> value = program.immediate(move, Role::Src0);
  const Function* function = snapshot.analysis.functionOf(*id);
  if (move.info().mnemonic != "s_mov_b32" || !value || !function || destination.empty())
    return {};
  for (InstructionId later = *id + 1; later < function->end; ++later) {
    const Instruction& instruction = program.instructions[later];
    const RegRange descriptor =
        program.registers(instruction, instruction.info().is(Trait::Smem) ? Role::Sbase : Role::Srsrc);
    if (descriptor.count == 4 && descriptor.last() == destination.first &&
        !instruction.info().is(Trait::Mimg))
      return fieldTable(reference::decodeLastWordOfBuffer(*value, *snapshot.analysis.gpu), *value);
    if (instruction.info().mnemonic == "s_mov_b32" &&
        program.registers(instruction, Role::Sdst) == destination)
      break;
  }
  return {};
}

} // namespace

std::string ofPackedOperand(const Spot& spot) {
  const Token* operation = syntax::operationAt(spot.line);
  if (!operation)
    return {};
  std::string mnemonic = lowerCase(spot.index().text(*operation));
  const std::optional<InstructionId> decoded =
      operation->has(syntax::IsDotted) ? currentInstruction(spot) : std::nullopt;
  if (decoded)
    mnemonic = spot.subject.current()->program().instructions[*decoded].info().mnemonic;
  if (mnemonic.ends_with("_soft"))
    mnemonic.erase(mnemonic.rfind('_'));
  const Gpu& gpu = spot.subject.gpuOrDefault();
  if (!reference::decodeOperand(mnemonic, 0, gpu))
    return {};
  std::optional<std::int64_t> value;
  // The packed operand of s_setreg comes first in assembly and last in MIR.
  const bool isFirst = spot.subject.language() == Language::Assembly && mnemonic.starts_with("s_setreg");
  std::vector<syntax::Tokens> operands = syntax::splitArguments(
      spot.index(), syntax::tokensAfter(spot.index(), spot.line, *operation), syntax::Separators::Commas);
  std::erase_if(operands, [&](syntax::Tokens operand) {
    return operand.empty() || spot.index().text(operand.front()).starts_with("implicit");
  });
  if (!operands.empty() && !decoded) {
    const Range packed = syntax::rangeOf(isFirst ? operands.front() : operands.back());
    if (&spot.token != operation && mnemonic.starts_with("s_setreg") &&
        !packed.touches(spot.token.range.begin))
      return {};
    value = parseInteger(spot.index().slice(packed));
  }
  if (const std::optional<InstructionId> id = value ? std::nullopt : currentInstruction(spot)) {
    const Program& program = spot.subject.current()->program();
    const std::span<const Operand> assembled = program.operandsOf(program.instructions[*id]);
    value = assembled.empty() ? std::nullopt : program.immediate(assembled.back());
  }
  return value
             ? fieldTable(reference::decodeOperand(mnemonic, *value, gpu), static_cast<std::uint16_t>(*value))
             : "";
}

std::string ofPackedValue(const Spot& spot) {
  for (const auto describe : {ofPackedOperand, ofRegisterKey, ofRegisterPair, ofLastWordOfBuffer})
    if (std::string table = describe(spot); !table.empty())
      return table;
  return {};
}

} // namespace wavelens::hover

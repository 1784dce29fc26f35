#include "backend/assembly/operand_notes.h"

#include "backend/assembly/statement_edges.h"
#include "isa/operand_fields.h"
#include "text/strings.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCFixup.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Support/Casting.h>

namespace wavelens {
namespace {

using Kind = OperandNote::Kind;

/// No field is wider.
constexpr unsigned WidestField = 32;

/// As a float such an integer is a denormal or a NaN. A larger one may be the bits of a float, in decimal.
bool isSmallInteger(std::int64_t value, unsigned floatBits) {
  return value != 0 && std::abs(value) < (floatBits == 16 ? 1 << 10 : 1 << 20);
}

} // namespace

// LLVM has no table of its fields' widths, so the encoder is asked which bits make a difference.
unsigned OperandNoter::encodedBits(llvm::MCInst instruction, unsigned operand,
                                   const llvm::MCSubtargetInfo& gpu) const {
  const auto encodingWith = [&](std::int64_t value) {
    llvm::SmallString<32> bytes;
    llvm::SmallVector<llvm::MCFixup> fixups;
    instruction.getOperand(operand).setImm(value);
    emitter_.encodeInstruction(instruction, bytes, fixups, gpu);
    return bytes;
  };
  const llvm::SmallString<32> zero = encodingWith(0);
  unsigned bits = WidestField;
  while (bits > 0 && encodingWith(std::int64_t{1} << (bits - 1)) == zero)
    --bits;
  return bits;
}

const OperandNoter::Field& OperandNoter::fieldOf(const llvm::MCInst& instruction, unsigned operand,
                                                 const llvm::MCSubtargetInfo& gpu) {
  const auto [entry, isNew] = fields_.try_emplace(instruction.getOpcode() << 8 | operand);
  if (!isNew)
    return entry->second;
  const OpcodeInfo& info = infoOf(static_cast<Opcode>(instruction.getOpcode()));
  const auto is = [&](Role role) { return static_cast<int>(operand) == info.operandOf(role); };
  const bool isSource = info.isSource(static_cast<int>(operand));
  return entry->second = {static_cast<std::uint8_t>(
                              isNumberField(info, operand) ? encodedBits(instruction, operand, gpu) : 0),
                          static_cast<std::uint8_t>(floatBitsOf(info, operand)),
                          is(Role::Simm16) && extendsSign(info), extendsWithZeros(info, operand),
                          isSource || is(Role::Soffset) || (is(Role::Offset) && info.is(Trait::Smem)) ||
                              (is(Role::Simm16) && info.control != Control::Next)};
}

std::optional<OperandNoter::Written> OperandNoter::read(std::string_view operand) const {
  const std::string_view name = identifierAt(operand);
  if (name.empty() || llvm::isDigit(name[0])) {
    const llvm::StringRef number = operand.substr(0, operand.find_first_of(" \t"));
    if (std::uint64_t bits = 0; number.starts_with_insensitive("0x") && !number.getAsInteger(0, bits))
      return Written{static_cast<std::int64_t>(bits), {}, true};
    const std::optional<std::int64_t> value = parseInteger(number);
    return value ? std::optional(Written{*value}) : std::nullopt;
  }
  const std::string_view rest = skipBlanks(operand.substr(name.size()));
  std::optional<std::int64_t> addend = 0;
  if (rest.starts_with('+'))
    addend = parseInteger(trimmed(rest.substr(1)));
  else if (!rest.empty() && !llvm::isAlpha(rest[0]))
    return std::nullopt;
  const llvm::MCSymbol* symbol = context_.lookupSymbol(name);
  const auto* constant = symbol && symbol->isVariable()
                             ? llvm::dyn_cast<llvm::MCConstantExpr>(symbol->getVariableValue())
                             : nullptr;
  if (!constant || !addend)
    return std::nullopt;
  return Written{static_cast<std::int64_t>(static_cast<std::uint64_t>(constant->getValue()) + *addend), name};
}

std::optional<OperandNoter::Written> OperandNoter::find(std::string_view statement, std::int64_t value,
                                                        unsigned bits) const {
  for (const std::string_view operand : llvm::split(statement.substr(identifierAt(statement).size()), ','))
    if (const std::optional<Written> written = read(trimmed(operand));
        written && ((written->value ^ value) & llvm::maskTrailingOnes<std::uint64_t>(bits)) == 0)
      return written;
  return std::nullopt;
}

void OperandNoter::noteRegisterNumbers(std::string_view statement) {
  for (std::size_t at = statement.find('[', 2); at != std::string_view::npos;
       at = statement.find('[', at + 1)) {
    const char file = statement[at - 1];
    const std::string_view name = identifierAt(statement.substr(at + 1));
    if (!contains("sva", {&file, 1}) || isIdentifierCharacter(statement[at - 2]) || name.empty() ||
        llvm::isDigit(name[0]))
      continue;
    // In a sum, only its name tells the register's number from what is added to it.
    const std::string_view rest = statement.substr(at + 1 + name.size());
    if (rest.starts_with(']') || rest.starts_with(':') || (rest.starts_with('+') && name[0] == file)) {
      const SymbolId id = recorder_.symbolNamed(name);
      program_.symbols[id].registerFile = file;
    }
  }
}

void OperandNoter::note(const llvm::MCInst& instruction, std::string_view text,
                        const llvm::MCSubtargetInfo& gpu) {
  // A file without symbols is mostly spared a second look at its text.
  const std::string_view withSymbols = recorder_.hasVariables() ? statementAt(text) : "";
  noteRegisterNumbers(withSymbols);
  for (unsigned i = 0; i < instruction.size(); ++i) {
    if (!instruction.getOperand(i).isImm() ||
        (instruction.getOperand(i).getImm() == 0 && withSymbols.empty()))
      continue;
    const std::int64_t value = instruction.getOperand(i).getImm();
    const Field& field = fieldOf(instruction, i, gpu);
    const auto add = [&](Kind kind, unsigned bits, SymbolId symbol = NoSymbol) {
      program_.operandNotes.push_back(
          {static_cast<std::uint32_t>(program_.operands.size() - instruction.size() + i), kind,
           static_cast<std::uint8_t>(bits), symbol});
    };
    const auto written = [&](unsigned bits) { return find(statementAt(text), value, bits); };
    // A negative number may be written as its 32 bits.
    if (field.bits != 0 && !llvm::isUIntN(field.bits, value) &&
        !llvm::isIntN(field.bits, llvm::isUInt<32>(value) ? static_cast<std::int32_t>(value) : value))
      add(Kind::Cut, field.bits);
    // Hexadecimal is how the disassembler writes a negative number there.
    if (field.isSigned && value > INT16_MAX && !written(16).value_or(Written{}).isHex)
      add(Kind::CutSigned, 16);
    if (field.isZeroExtended && value > INT32_MAX && value <= UINT32_MAX &&
        written(32).value_or(Written{}).value < 0)
      add(Kind::Cut, 32);
    // The literal of a 64-bit float is its high half.
    const std::int64_t number = field.floatBits == 64 && value % (1LL << 32) == 0 ? value >> 32
                                : field.floatBits == 32 ? static_cast<std::int32_t>(value)
                                                        : value;
    if (field.floatBits != 0 && number != INT64_MIN && isSmallInteger(number, field.floatBits))
      if (const std::optional<Written> integer = find(statementAt(text), number, 64);
          integer && !integer->isHex)
        add(Kind::IntegerAsFloat, field.floatBits);
    if (field.takesNames && !withSymbols.empty())
      if (const std::optional<Written> named = find(withSymbols, value, 64); named && !named->symbol.empty())
        add(Kind::Named, 0, recorder_.symbolNamed(named->symbol));
  }
}

} // namespace wavelens

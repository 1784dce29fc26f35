#include "backend/object/decoded_code.h"

#include "backend/assembly/listing.h"
#include "isa/opcodes.h"
#include "text/strings.h"

#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>

#include <cstring>

namespace wavelens::object {
namespace {

constexpr std::uint32_t WordSize = 4;
/// Put in a literal's place, so that the printed instruction shows which operand that is.
constexpr std::uint64_t LiteralMarker = 0x7E5A3C1F'7E5A3C1F;

/// The instruction that `bytes` start with, which is at `offset` in its section.
std::optional<Decoded> decodeAt(const Decoder& decoder, std::string_view bytes, std::uint64_t offset) {
  const Decoding* decoding = decoder.decode(bytes);
  if (!decoding)
    return std::nullopt;
  const llvm::MCInst& instruction = decoding->instruction;
  const std::uint32_t size = decoding->size;
  Decoded decoded{decoder.print(*decoding), size};
  for (const auto& [form, operand] :
       llvm::zip(llvmInstructions().get(instruction.getOpcode()).operands(), instruction))
    if (form.OperandType == llvm::MCOI::OPERAND_PCREL && operand.isImm() && size == WordSize)
      decoded.target = offset + size + static_cast<std::int16_t>(operand.getImm()) * 4;
  return decoded;
}

std::string_view mnemonicOf(const Statement& statement) {
  const std::string_view text = statement.decoded.text;
  return text.substr(0, text.find(' '));
}

/// The number of the first SGPR in the first operand.
std::optional<std::int64_t> destinationOf(const Statement& statement) {
  std::string_view text = statement.decoded.text;
  text.remove_prefix(mnemonicOf(statement).size());
  const RegRange first = registersSpelt(trimmed(text.substr(0, text.find(',')))).value_or(RegRange{});
  return !first.empty() && isSgpr(first.first) ? std::optional(numberOf(first.first)) : std::nullopt;
}

std::string expressionOf(const Relocation& value) {
  return concat(value.symbol, value.specifier, value.addend > 0 ? "+" : "",
                value.addend != 0 ? concat(value.addend) : "");
}

const Label* labelAt(const CodeSection& section, std::uint64_t offset, bool onlyFunctions) {
  const Label* found = nullptr;
  for (auto [label, end] = section.labels.equal_range(offset); label != end; ++label)
    if (label->second.isFunction ? !found || !found->isFunction : !found && !onlyFunctions)
      found = &label->second;
  return found;
}

class Symboliser {
public:
  Symboliser(const CodeObject& object, const CodeSection& section, const Decoder& decoder)
      : object_(object), section_(section), decoder_(decoder) {}

  void visit(Statement& statement) {
    const std::string_view mnemonic = mnemonicOf(statement);
    const bool readsCounter = isOneOf(mnemonic, {"s_getpc_b64", "s_get_pc_i64"});
    const std::optional<std::int64_t> sgpr =
        readsCounter || !pending_.empty() ? destinationOf(statement) : std::nullopt;
    if (readsCounter && sgpr) {
      pending_[*sgpr] = pending_[*sgpr + 1] = {statement.offset + statement.decoded.size};
      return;
    }
    const auto pending = sgpr && mnemonic.starts_with("s_add") ? pending_.find(*sgpr) : pending_.end();
    const std::optional<Address> address =
        pending == pending_.end() ? std::nullopt : std::optional(pending->second);
    // GFX12 extends the sign of the program counter's high half before it adds to it.
    if (sgpr && mnemonic != "s_sext_i32_i16")
      pending_.erase(*sgpr);

    const auto relocation = section_.relocations.lower_bound(statement.offset);
    if (relocation != section_.relocations.end() &&
        relocation->first < statement.offset + statement.decoded.size)
      applyRelocation(statement, relocation->first, relocation->second, address);
    else if (address && statement.decoded.size > WordSize)
      nameResolved(statement, *sgpr, *address);
  }

private:
  /// A register that holds half of the program counter, on its way to becoming an address.
  struct Address {
    std::uint64_t counter = 0;
    /// In the high half, once the low half is known to lead to a symbol or to its slot in the GOT.
    std::string symbol;
    bool isSlot = false;
  };

  void setLiteral(Statement& statement, std::uint64_t at, const Relocation& value) const {
    std::string bytes(section_.bytes.substr(statement.offset, statement.decoded.size));
    const std::size_t width =
        std::min<std::size_t>(statement.offset + bytes.size() - at, sizeof LiteralMarker);
    std::memcpy(&bytes[at - statement.offset], &LiteralMarker, width);
    std::optional<Decoded> marked = decodeAt(decoder_, bytes, statement.offset);
    const std::string marker =
        hex(width > WordSize ? LiteralMarker : static_cast<std::uint32_t>(LiteralMarker));
    const std::size_t found = marked ? marked->text.find(marker) : std::string::npos;
    if (found == std::string::npos)
      return;
    statement.decoded.text = marked->text.replace(found, marker.size(), expressionOf(value));
    statement.symbol = value.symbol;
  }

  void applyRelocation(Statement& statement, std::uint64_t at, Relocation relocation,
                       const std::optional<Address>& address) const {
    // The assembler refers to a local label as its section plus an offset.
    if (relocation.section >= 0) {
      const std::int64_t bias = address && !contains(relocation.specifier, "abs") ? at - address->counter : 0;
      if (const Label* label = labelAt(object_.sections[relocation.section], relocation.addend - bias, false))
        relocation = {relocation.specifier, label->name, bias};
      else if (&object_.sections[relocation.section] == &section_)
        statement.address = relocation.addend - bias;
    }
    if (statement.decoded.target)
      nameTarget(statement, expressionOf(relocation));
    else
      setLiteral(statement, at, relocation);
  }

  /// What a distance from the program counter leads to.
  std::optional<Address> resolve(std::uint64_t counter, std::int64_t distance) const {
    const std::uint64_t offset = counter + distance;
    if (const Label* function = labelAt(section_, offset, /*onlyFunctions=*/true))
      return Address{counter, function->name};
    if (offset < section_.bytes.size())
      return std::nullopt;
    if (const auto slot = object_.slots.find(section_.address + offset); slot != object_.slots.end())
      return Address{counter, slot->second, true};
    if (const auto symbol = object_.symbols.find(section_.address + offset); symbol != object_.symbols.end())
      return Address{counter, symbol->second};
    return std::nullopt;
  }

  void nameResolved(Statement& statement, std::int64_t sgpr, const Address& address) {
    const std::uint64_t at = statement.offset + WordSize;
    const auto bias = static_cast<std::int64_t>(at - address.counter);
    if (!address.symbol.empty())
      return setLiteral(statement, at,
                        {address.isSlot ? "@gotpcrel32@hi" : "@rel32@hi", address.symbol, bias});
    if (mnemonicOf(statement).starts_with("s_addc") || mnemonicOf(statement).starts_with("s_add_co_ci"))
      return;
    const auto low = static_cast<std::int32_t>(wordAt(section_, at));
    const std::optional<Address> target = resolve(address.counter, low);
    if (!target) {
      statement.address = address.counter + low;
      return;
    }
    if (statement.decoded.size > 2 * WordSize)
      return setLiteral(statement, at, {target->isSlot ? "@gotpcrel" : "@rel64", target->symbol, bias});
    setLiteral(statement, at, {target->isSlot ? "@gotpcrel32@lo" : "@rel32@lo", target->symbol, bias});
    pending_[sgpr + 1] = *target;
  }

  const CodeObject& object_;
  const CodeSection& section_;
  const Decoder& decoder_;
  /// By SGPR.
  std::map<std::int64_t, Address> pending_;
};

} // namespace

std::uint32_t wordAt(const CodeSection& section, std::uint64_t offset) {
  std::uint32_t word = 0;
  std::memcpy(&word, &section.bytes[offset], sizeof word);
  return word;
}

bool isPadding(const CodeSection& section, const Statement& statement) {
  return statement.decoded.size == WordSize && (isOneOf(statement.decoded.text, {"s_nop 0", "s_code_end"}) ||
                                                wordAt(section, statement.offset) == 0);
}

bool endsFlow(const Statement& statement) { return wavelens::endsFlow(statement.decoded.text); }

void nameTarget(Statement& branch, std::string_view label) {
  std::string& text = branch.decoded.text;
  text.replace(text.rfind(' ') + 1, std::string::npos, label);
  branch.decoded.target.reset();
  branch.symbol = label;
}

std::vector<Statement> statementsOf(const CodeObject& object, const CodeSection& section, std::uint64_t begin,
                                    std::uint64_t end, const Decoder& decoder) {
  std::vector<Statement> statements;
  statements.reserve((end - begin) / WordSize);
  Symboliser symboliser(object, section, decoder);
  for (std::uint64_t offset = begin; offset < end; offset += statements.back().decoded.size) {
    // No instruction runs across a label.
    const auto next = section.labels.upper_bound(offset);
    const std::uint64_t room = (next == section.labels.end() ? end : std::min(end, next->first)) - offset;
    const bool holdsWord = room >= WordSize && offset % WordSize == 0;
    std::optional<Decoded> decoded =
        holdsWord ? decodeAt(decoder, section.bytes.substr(offset, room), offset) : std::nullopt;
    statements.push_back({offset, std::move(decoded).value_or(Decoded{.size = holdsWord ? WordSize : 1})});
    symboliser.visit(statements.back());
  }
  return statements;
}

} // namespace wavelens::object

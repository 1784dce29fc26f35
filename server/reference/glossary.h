// The words of the three languages, each with what it means, in plain text.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace wavelens::reference {

struct Term {
  /// With blanks between those that share a meaning.
  std::string_view names;
  std::string_view meaning;
};

class Glossary {
public:
  template <std::size_t Size>
  constexpr Glossary(const Term (&terms)[Size]) : terms_(terms) {}

  /// Empty for a word that is not here.
  std::string_view meaningOf(std::string_view name) const;
  /// One for each name.
  std::vector<Term> terms() const;

private:
  std::span<const Term> terms_;
};

std::vector<std::string_view> wordsOf(std::string_view text, char separator = ' ');

// Assembly.
extern const Glossary Directives;
/// Without their `:` or `(`.
extern const Glossary Modifiers;
extern const Glossary SpecialRegisters;
extern const Glossary PredefinedSymbols;
extern const Glossary KernelCodeKeys;

// IR.
extern const Glossary IrInstructions;
extern const Glossary IrKeywords;
extern const Glossary IrTypes;
extern const Glossary CallingConventions;
/// Without their quotes.
extern const Glossary IrAttributes;
/// By their number.
extern const Glossary AddressSpaces;

// MIR. The other opcodes are described by the mnemonic that they become.
extern const Glossary PseudoOpcodes;
extern const Glossary MirFlags;
/// The keys under `parent`, which is empty for those of the function itself. Null if we know none.
const Glossary* mirKeysUnder(std::string_view parent);

} // namespace wavelens::reference

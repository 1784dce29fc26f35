// What the hovers of the three languages share. Each part is Markdown, and empty if it has nothing to say.
#pragma once

#include "features/names.h"
#include "features/register_operands.h"
#include "reference/forms.h"
#include "reference/packed.h"

namespace wavelens::hover {

/// The token under the cursor.
struct Spot {
  const Subject& subject;
  const syntax::Line& line;
  const syntax::Token& token;

  const syntax::Index& index() const { return subject.index(); }
  std::string_view text() const { return index().text(token); }
};

std::string inAssembly(const Spot& spot);
std::string inIrOrMir(const Spot& spot);

std::string ofMnemonic(const Spot& spot);
/// The instruction that words such as `.long` decode to.
std::string ofDecodedWords(const Spot& spot);
std::string ofMachineOpcode(const Spot& spot);
/// For a register, or for a token between its brackets.
std::string ofRegister(const Spot& spot, const AssembledLines& lines, const RegisterOperand& operand);
/// The fields of the packed value that the token is, or is part of.
std::string ofPackedValue(const Spot& spot);
/// The fields of the line's packed operand, if its instruction has one.
std::string ofPackedOperand(const Spot& spot);

/// With a blank line between those that are not empty.
std::string paragraphs(std::initializer_list<std::string> parts);
/// With a rule between them.
std::string sections(std::initializer_list<std::string> parts);
/// A word in bold, then what kind of thing it is.
std::string heading(std::string_view word, std::string_view kind = {});
/// The heading and the meaning; empty if there is no meaning.
std::string entry(std::string_view word, std::string_view kind, std::string_view meaning);
/// Source text in a block, cut short if it is long.
std::string excerpt(std::string_view text, Language language);
/// The line of a definition with the comment above it, and its file if that is another.
std::string quoteDefinition(const Subject& subject, const Occurrence& definition);
/// The figures of the current analysis, or else a note that they are on their way.
std::string figures(const Subject& subject, const std::function<std::string(const Snapshot&)>& describe);
/// The same, for a name that may be a function's.
std::string figuresOfFunction(const Subject& subject, std::string_view name, bool isFunction);

} // namespace wavelens::hover

// Which tokens name the same thing. Definition, references, highlights, rename and hover all start here.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct Occurrence {
  syntax::IndexRef index;
  syntax::Token token;

  Place place() const { return {index->source(), token.range}; }
};

struct Name {
  /// The kind that stands for all that share its names: Macro for calls too, Value for blocks too, and
  /// Parameter for named arguments too.
  syntax::TokenKind space = syntax::TokenKind::Symbol;
  std::string text;
  /// Where it was found.
  syntax::Token token;
  /// For a local name, the file and the parts of it where the name has this meaning.
  syntax::IndexRef home;
  std::vector<Range> scope;
  /// For a parameter, its macro, whose calls may name it.
  std::string macro;
};

syntax::TokenKind spaceOf(syntax::TokenKind kind);
/// Nothing for a token that is no name, such as a mnemonic that no macro stands for.
std::optional<Name> nameOf(const Subject& subject, const syntax::Line& line, const syntax::Token& token);
std::optional<Name> nameAt(const Subject& subject, Offset offset);

/// In the order of the files, then of their texts.
std::vector<Occurrence> occurrencesIn(std::span<const syntax::IndexRef> files, const Name& name);
/// Whether a file that includes this one could use the name.
bool canReachOtherFiles(const Subject& subject, const Name& name);
/// The subject's unit, and every other that shares a file in which the name occurs.
std::vector<syntax::IndexRef> filesSharing(const Subject& subject, const Name& name);
/// The symbols that are named after a function, with the ranges of the function's name within them.
std::vector<Occurrence> derivedOccurrences(std::span<const syntax::IndexRef> files, const Name& name);
/// Within the unit. Of a symbol that is set many times, only the one in force where the name was found.
std::vector<Occurrence> definitionsOf(const Subject& subject, const Name& name);

} // namespace wavelens

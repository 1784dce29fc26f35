// What each name is, for colouring. A grammar cannot tell a macro from a mnemonic, or a label from a
// constant; all that it can tell is left to it.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct SemanticToken {
  enum class Kind : std::uint8_t { Function, Macro, Parameter, Variable, Label, Type, Annotation };

  /// On one line.
  Range range;
  Kind kind = Kind::Variable;
  bool isDefinition = false;
  /// An intrinsic, or a symbol that the assembler defines.
  bool isBuiltin = false;
};

/// In the order of the text.
std::vector<SemanticToken> getSemanticTokens(const Subject& subject, Range range);

} // namespace wavelens

// Reading one line's tokens as an operation with arguments, or as a key of YAML.
#pragma once

#include "syntax/index.h"

namespace wavelens::syntax {

using Tokens = std::span<const Token>;

/// The operation that the cursor is in or after; of a VOPD pair, the half. Null on other lines.
const Token* operationAt(const Line& line, Offset offset = 0);
/// The tokens after one of the line's, up to a comment at its end or another operation.
Tokens tokensAfter(const Index& index, const Line& line, const Token& token);
/// Null at the line's start. Comments are passed over.
const Token* tokenBefore(const Line& line, Offset offset);
bool isPunctuation(const Index& index, const Token& token, std::string_view anyOf);
/// Empty for no tokens.
Range rangeOf(Tokens tokens);

enum class Separators { Commas, CommasAndBlanks };

/// Splits outside brackets, and stops at a bracket that closes an earlier one. A last comma gives a last,
/// empty argument.
std::vector<Tokens> splitArguments(const Index& index, Tokens tokens, Separators separators);
/// The argument that the cursor is in, or that would be typed there.
std::size_t argumentAt(const Index& index, Tokens tokens, Separators separators, Offset offset);

/// The key of the YAML map or list that the place is in; empty at the top. A function's name is passed over.
std::string_view parentKeyAt(const Index& index, const Line& line, Offset offset);

} // namespace wavelens::syntax

// Finds the edges of statements in assembly text, where LLVM tells us only where one starts.
#pragma once

#include <string_view>

namespace wavelens {

/// The statement that `text` starts with, without its comment and the blanks before that.
std::string_view statementAt(std::string_view text);
/// What follows the line on which that statement ends.
std::string_view afterStatement(std::string_view text);
/// `text` from its first token on, on the same line or at the end of a block comment.
std::string_view skipBlanks(std::string_view text);
/// The identifier that `text` starts with.
std::string_view identifierAt(std::string_view text);

inline bool isIdentifierCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.' ||
         c == '$' || c == '?';
}

} // namespace wavelens

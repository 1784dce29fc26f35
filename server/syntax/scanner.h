// A cursor over one line, and the lexers that are written on it. A lexer never fails and never looks at
// another line, which is what lets an edit be indexed alone.
#pragma once

#include "syntax/token.h"

namespace wavelens::syntax {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || isUpper(c); }
constexpr bool isSpace(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
constexpr bool isWordChar(char c) { return isLetter(c) || isDigit(c) || c == '_'; }
constexpr bool isSymbolChar(char c) { return isWordChar(c) || c == '.' || c == '$'; }
constexpr bool isBuiltChar(char c) { return isSymbolChar(c) || c == '\\'; }
constexpr bool isIrNameChar(char c) { return isSymbolChar(c) || c == '-'; }
constexpr bool isNumber(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

class Scanner {
public:
  Scanner(std::string_view text, Range line, LexState& state, std::vector<Token>& tokens)
      : state(state), tokens(tokens), at(line.begin), text_(text), line_(line) {}

  bool done() const { return at >= line_.end; }
  /// NUL past the line's end.
  char charAt(Offset offset) const { return offset < line_.end ? text_[offset] : '\0'; }
  char peek(Offset ahead = 0) const { return charAt(at + ahead); }
  std::string_view slice(Range range) const { return text_.substr(range.begin, range.size()); }
  std::string_view rest() const { return slice({at, line_.end}); }
  Range line() const { return line_; }

  template <typename Predicate>
  Offset endOfRun(Offset from, Predicate accepts) const {
    while (from < line_.end && accepts(text_[from]))
      ++from;
    return from;
  }
  template <typename Predicate>
  Range takeWhile(Predicate accepts) {
    const Offset begin = at;
    at = endOfRun(at, accepts);
    return {begin, at};
  }
  Range take(std::size_t count) {
    const Offset begin = at;
    at = std::min<std::size_t>(at + count, line_.end);
    return {begin, at};
  }
  Range takeRest() { return take(line_.end - at); }
  /// What comes next, after any blanks.
  char upcoming() const { return charAt(endOfRun(at, isSpace)); }

  Token& emit(Range range, TokenKind kind, Use use = Use::Reference, std::uint16_t marks = 0) {
    return tokens.emplace_back(Token{range, kind, use, 0, 0, marks});
  }
  /// From the opening quote to the closing one or the line's end, as a token of what is between them.
  Token& quoted(TokenKind kind, bool hasEscapes);
  /// Skips blanks and comments; `starts` are the characters that open a comment up to the line's end, where
  /// `/` stands for two of them. False at the line's end.
  bool skipTrivia(std::string_view starts);

  LexState& state;
  std::vector<Token>& tokens;
  Offset at;

private:
  void blockComment(Offset opener);

  std::string_view text_;
  Range line_;
};

void lexAssembly(Scanner& scanner);
/// A line between `.amdgpu_metadata` or its kin and their end.
void lexMetadata(Scanner& scanner);
/// The end of the word at `from`, with the `\()`, `\@` and `\+` in it.
Offset endOfWord(const Scanner& scanner, Offset from);
/// A word of assembly that holds a backslash, such as `\reg` or `loop_\n\()_end`.
void lexBuiltWord(Scanner& scanner);
/// Emits a symbol, with the `.kd` of a descriptor's name set apart.
void emitSymbol(Scanner& scanner, Range range, Use use, std::uint16_t marks);
void lexIr(Scanner& scanner);
/// The name after a sigil of `lead` bytes, which may be quoted. Null if there is none.
Token* lexIrName(Scanner& scanner, std::uint8_t lead, TokenKind kind);
void lexMir(Scanner& scanner);

/// The name of the function that a symbol is named after, within `name`; empty for other symbols.
std::string_view stemOfDerived(std::string_view name);
/// A modifier that takes no value, such as `glc`.
bool isFlag(std::string_view word);

} // namespace wavelens::syntax

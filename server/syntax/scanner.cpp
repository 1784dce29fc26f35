#include "syntax/scanner.h"

namespace wavelens::syntax {

Token& Scanner::quoted(TokenKind kind, bool hasEscapes) {
  const char quote = peek();
  const Offset begin = ++at;
  while (!done() && peek() != quote)
    take(hasEscapes && peek() == '\\' ? 2 : 1);
  Token& token = emit({begin, at}, kind, Use::Reference, IsQuoted);
  token.lead = 1;
  token.trail = take(1).size();
  return token;
}

void Scanner::blockComment(Offset opener) {
  const std::size_t close = rest().find("*/", opener);
  state.inComment = close == std::string_view::npos;
  emit(state.inComment ? takeRest() : take(close + 2), TokenKind::Comment);
}

bool Scanner::skipTrivia(std::string_view starts) {
  for (takeWhile(isSpace); !done(); takeWhile(isSpace)) {
    const char c = peek();
    if (!state.inComment && isWordChar(c))
      break;
    if (state.inComment)
      blockComment(0);
    else if (c == '/' && peek(1) == '*')
      blockComment(2);
    else if (starts.find(c) != std::string_view::npos && (c != '/' || peek(1) == '/'))
      emit(takeRest(), TokenKind::Comment);
    else
      break;
  }
  return !done();
}

} // namespace wavelens::syntax

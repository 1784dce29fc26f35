// One line of the YAML in an assembly file: its keys, and the values that name functions.
#include "syntax/scanner.h"

#include "text/strings.h"

namespace wavelens::syntax {
namespace {

using List = LexState::List;

constexpr std::string_view Comments = ";/#";

bool isScalarChar(char c) { return isIrNameChar(c) || c == '@' || static_cast<unsigned char>(c) >= 0x80; }

/// A list ends at a line that is indented no deeper than its key, unless the line is one of its items.
void leaveFinishedList(Scanner& scanner) {
  LexState& state = scanner.state;
  const Offset column = scanner.at - scanner.line().begin;
  const bool isItem = scanner.peek() == '-' || scanner.peek() == '[';
  if (state.depth == 0 && (column < state.listColumn || (column == state.listColumn && !isItem)))
    state = {state.mode};
}

void lexPunctuation(Scanner& scanner) {
  LexState& state = scanner.state;
  const char c = scanner.peek();
  scanner.emit(scanner.take(1), TokenKind::Punctuation);
  if (state.list != List::Other && (c == '[' || c == '{'))
    ++state.depth;
  else if (state.depth == 1 && c == ']')
    state = {state.mode};
  else if (state.depth > 0 && (c == ']' || c == '}'))
    --state.depth;
}

bool namesFunction(std::string_view key, List list) {
  if (key == ".name" || key == "Name")
    return list != List::Arguments;
  return isOneOf(key, {".symbol", ".entry_point", ".entry_point_symbol", ".device_enqueue_symbol"});
}

/// Turns the last token, a scalar, into the symbol that it names.
void makeSymbol(Scanner& scanner) {
  const Token scalar = scanner.tokens.back();
  scanner.tokens.pop_back();
  emitSymbol(scanner, scalar.range, Use::Reference, IsFunction | IsInYaml | scalar.marks);
  scanner.tokens.back().lead += scalar.lead;
  scanner.tokens.back().trail += scalar.trail;
}

void makeKey(Scanner& scanner) {
  LexState& state = scanner.state;
  Token& token = scanner.tokens.back();
  const std::string_view key = scanner.slice(token.range);
  if (state.list == List::Functions && !key.starts_with('.')) {
    makeSymbol(scanner);
    return;
  }
  token.kind = TokenKind::Key;
  if (isOneOf(key, {".args", "Args", ".shader_functions"})) {
    state.list = key == ".shader_functions" ? List::Functions : List::Arguments;
    state.listColumn = token.whole().begin - scanner.line().begin;
    state.depth = 0;
  }
}

bool startsBuiltWord(const Scanner& scanner) {
  return scanner.charAt(scanner.endOfRun(scanner.at, isSymbolChar)) == '\\';
}

bool isConditional(std::string_view line) {
  return startsWithAny(line, {".if", ".else", ".endif"}) && !contains(line, ":");
}

} // namespace

void lexMetadata(Scanner& scanner) {
  if (!scanner.skipTrivia(Comments))
    return;
  if (!isConditional(scanner.rest()))
    leaveFinishedList(scanner);
  std::string_view key;
  while (scanner.skipTrivia(Comments)) {
    const char c = scanner.peek();
    if (startsBuiltWord(scanner)) {
      lexBuiltWord(scanner);
      continue;
    }
    if (c == '!') {
      const Offset tag = scanner.at++;
      scanner.emit({tag, scanner.takeWhile(isWordChar).end}, TokenKind::Keyword);
      continue;
    }
    const bool isQuote = c == '"' || c == '\'';
    if (isQuote && scanner.peek(1) != '\\') {
      scanner.quoted(TokenKind::String, false);
    } else if (isScalarChar(c) && c != '-') {
      scanner.emit(scanner.takeWhile(isScalarChar), isDigit(c) ? TokenKind::Number : TokenKind::String);
    } else {
      lexPunctuation(scanner);
      continue;
    }
    // PAL's registers are keyed as `0x2e12 (COMPUTE_PGM_RSRC1): 0xaf0000`.
    if (scanner.upcoming() == ':' || (isDigit(c) && scanner.upcoming() == '(')) {
      key = scanner.slice(scanner.tokens.back().range);
      makeKey(scanner);
    } else if (namesFunction(key, scanner.state.list) && scanner.tokens.back().range.size() > 0) {
      makeSymbol(scanner);
      key = {};
    }
  }
}

} // namespace wavelens::syntax

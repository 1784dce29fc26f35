#include "syntax/statement.h"

#include "text/strings.h"

namespace wavelens::syntax {
namespace {

int depthChange(const Index& index, const Token& token) {
  // Angle brackets are operators in assembly.
  const bool hasAngles = index.language() != Language::Assembly;
  return isPunctuation(index, token, hasAngles ? "([{<" : "([{") -
         isPunctuation(index, token, hasAngles ? ")]}>" : ")]}");
}

/// As the assembler splits a macro's arguments: a blank separates them unless an operator is next to it.
bool blankSeparates(const Index& index, const Token& before, const Token& after) {
  const bool ends = before.kind != TokenKind::Punctuation || isPunctuation(index, before, ")]}");
  const bool starts = after.kind != TokenKind::Punctuation || isPunctuation(index, after, "(%");
  return ends && starts && before.whole().end < after.whole().begin;
}

struct KeyLine {
  Offset column = 0;
  std::string_view key;
};

std::optional<KeyLine> keyOn(std::string_view line) {
  const std::size_t column = line.find_first_not_of(" \t-");
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos || contains("{#;/", line.substr(column, 1)))
    return std::nullopt;
  return KeyLine{static_cast<Offset>(column), line.substr(column, colon - column)};
}

} // namespace

const Token* operationAt(const Line& line, Offset offset) {
  const Token* found = nullptr;
  for (const Token& token : line.tokens)
    if ((token.kind == TokenKind::Operation || token.kind == TokenKind::Opcode) &&
        (!found || token.range.begin <= offset))
      found = &token;
  return found;
}

Tokens tokensAfter(const Index& index, const Line& line, const Token& token) {
  const Tokens rest = Tokens(line.tokens).subspan(&token - line.tokens.data() + 1);
  auto end = std::find_if(rest.begin(), rest.end(), [&](const Token& other) {
    return other.kind == TokenKind::Operation || index.text(other) == "::";
  });
  while (end != rest.begin() && std::prev(end)->kind == TokenKind::Comment)
    --end;
  return {rest.begin(), end};
}

const Token* tokenBefore(const Line& line, Offset offset) {
  const Token* found = nullptr;
  for (const Token& token : line.tokens)
    if (token.whole().end <= offset && token.kind != TokenKind::Comment)
      found = &token;
  return found;
}

bool isPunctuation(const Index& index, const Token& token, std::string_view anyOf) {
  return token.kind == TokenKind::Punctuation && token.range.size() == 1 &&
         contains(anyOf, index.text(token));
}

Range rangeOf(Tokens tokens) {
  return tokens.empty() ? Range{} : Range{tokens.front().whole().begin, tokens.back().whole().end};
}

std::vector<Tokens> splitArguments(const Index& index, Tokens tokens, Separators separators) {
  std::vector<Tokens> arguments;
  std::size_t first = 0;
  std::size_t at = 0;
  for (int depth = 0; at < tokens.size() && depth + depthChange(index, tokens[at]) >= 0; ++at) {
    const bool isComma = depth == 0 && isPunctuation(index, tokens[at], ",");
    if (at == first && tokens[at].kind == TokenKind::Comment) {
      ++first;
    } else if (isComma ||
               (depth == 0 && at > first && separators == Separators::CommasAndBlanks &&
                tokens[at].kind != TokenKind::Comment && blankSeparates(index, tokens[at - 1], tokens[at]))) {
      arguments.push_back(tokens.subspan(first, at - first));
      first = at + isComma;
    }
    depth += depthChange(index, tokens[at]);
  }
  if (at > 0)
    arguments.push_back(tokens.subspan(first, at - first));
  return arguments;
}

std::size_t argumentAt(const Index& index, Tokens tokens, Separators separators, Offset offset) {
  const auto end = std::find_if(tokens.begin(), tokens.end(), [&](const Token& token) {
    return token.whole().begin > offset ||
           (token.whole().begin == offset && token.kind == TokenKind::Punctuation);
  });
  return std::max<std::size_t>(splitArguments(index, {tokens.begin(), end}, separators).size(), 1) - 1;
}

std::string_view parentKeyAt(const Index& index, const Line& line, Offset offset) {
  const SourceFile& file = index.file();
  const std::string_view before = index.slice({line.range.begin, offset});
  Offset column = std::min(before.find_first_not_of(" \t-"), before.size());
  // In `key: { ...` the parent is on this very line.
  if (const std::optional<KeyLine> own = keyOn(before); own && contains(before, "{"))
    return own->key;
  for (std::uint32_t number = file.lineOf(offset); number > 0 && column > 0;) {
    const std::string_view text = file.slice(file.lineRange(--number));
    if (startsWithAny(trimmed(text), {"---", ".amdgpu_"}))
      break;
    const std::optional<KeyLine> above = keyOn(text);
    if (!above || above->column >= column)
      continue;
    if (line.state.list != LexState::List::Functions || above->key.starts_with('.'))
      return above->key;
    column = above->column;
  }
  return {};
}

} // namespace wavelens::syntax

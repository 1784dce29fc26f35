#include "backend/assembly/statement_edges.h"

#include <algorithm>

namespace wavelens {
namespace {

std::size_t afterBlockComment(std::string_view text, std::size_t at) {
  const std::size_t close = text.find("*/", at + 2);
  return close == std::string_view::npos ? text.size() : close + 2;
}

std::size_t afterString(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '"')
      return at + 1;
    at += text[at] == '\\';
  }
  return std::min(at, text.size());
}

struct Extent {
  /// After the last token.
  std::size_t end = 0;
  /// At the line comment or the line's end.
  std::size_t stop = 0;
};

Extent measure(std::string_view text) {
  Extent extent;
  std::size_t& at = extent.stop;
  while (at < text.size()) {
    const char c = text[at];
    if (c == '\n' || c == '\r' || c == ';' || (c == '/' && text.substr(at).starts_with("//")))
      break;
    if (c == ' ' || c == '\t')
      ++at;
    else if (c == '/' && text.substr(at).starts_with("/*"))
      at = afterBlockComment(text, at);
    else
      extent.end = at = c == '"' ? afterString(text, at) : at + 1;
  }
  return extent;
}

} // namespace

std::string_view statementAt(std::string_view text) { return text.substr(0, measure(text).end); }

std::string_view afterStatement(std::string_view text) {
  std::size_t at = measure(text).stop;
  while (at < text.size() && text[at] != '\n' && text[at] != '\r')
    ++at;
  return text.substr(std::min(text.size(), at + (text.substr(at).starts_with("\r\n") ? 2 : 1)));
}

std::string_view skipBlanks(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    if (text[at] == ' ' || text[at] == '\t')
      ++at;
    else if (text.substr(at).starts_with("/*"))
      at = afterBlockComment(text, at);
    else
      break;
  }
  return text.substr(at);
}

std::string_view identifierAt(std::string_view text) {
  return text.substr(0, std::find_if_not(text.begin(), text.end(), isIdentifierCharacter) - text.begin());
}

} // namespace wavelens

#include "text/preprocessor_lines.h"

#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

namespace wavelens {
namespace {

/// A line that starts with `#`.
struct HashLine {
  std::string_view word;
  std::string_view rest;
  /// There is space between the `#` and the word.
  bool isSpaced = false;
  /// Where the next line starts.
  Offset next = 0;
};

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Stops at the first line for which `visit` gives true, and says whether there was one.
template <typename Visitor>
bool findHashLine(std::string_view text, Visitor visit) {
  for (std::size_t at = text.find('#'); at != std::string_view::npos;) {
    const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
    const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    if (before == std::string_view::npos || text[before] == '\n' || text[before] == '\r') {
      const llvm::StringRef line = llvm::StringRef(text).slice(at + 1, end).ltrim(" \t");
      const llvm::StringRef word = line.take_while(isWordCharacter);
      const std::size_t next = std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size());
      if (visit(HashLine{word, line.drop_front(word.size()).trim(), line.data() != text.data() + at + 1,
                         static_cast<Offset>(next)}))
        return true;
    }
    at = text.find('#', end);
  }
  return false;
}

bool isUnmistakable(const HashLine& line) {
  return (line.word == "include" && startsWithAny(line.rest, {"\"", "<"})) ||
         (line.word == "define" && !line.rest.empty() && isWordCharacter(line.rest.front())) ||
         (line.word == "endif" && (line.rest.empty() || startsWithAny(line.rest, {"/", ";"})));
}

bool opensConditional(std::string_view word) { return isOneOf(word, {"if", "ifdef", "ifndef"}); }

/// The text of a C string that starts `text`, in which a backslash escapes a character or starts three octal
/// digits.
std::optional<std::string> stringAt(llvm::StringRef text) {
  if (!text.consume_front("\""))
    return std::nullopt;
  std::string value;
  while (!text.empty() && !text.starts_with("\"")) {
    const bool isEscaped = text.size() > 1 && text.consume_front("\\");
    unsigned char code = 0;
    const bool isOctal = isEscaped && text.size() >= 3 && !text.take_front(3).getAsInteger(8, code);
    value += isOctal ? static_cast<char>(code) : text.front();
    text = text.drop_front(isOctal ? 3 : 1);
  }
  return text.empty() ? std::nullopt : std::optional(value);
}

} // namespace

bool hasPreprocessedExtension(std::string_view path) { return path.ends_with(".S") || path.ends_with(".sx"); }

bool hasDirectives(const SourceFile& file) {
  const bool isExpected = hasPreprocessedExtension(file.path());
  return findHashLine(file.text(), [&](const HashLine& line) {
    if (isUnmistakable(line))
      return isExpected || !line.isSpaced;
    return isExpected && !line.isSpaced &&
           (opensConditional(line.word) ||
            isOneOf(line.word, {"include", "define", "undef", "elif", "else", "endif", "error", "warning"}));
  });
}

bool isInsideConditional(const SourceFile& file, Offset offset) {
  int depth = 0;
  findHashLine(file.slice({0, offset}), [&](const HashLine& line) {
    depth += opensConditional(line.word) ? 1 : line.word == "endif" ? -1 : 0;
    return false;
  });
  return depth > 0 && hasDirectives(file);
}

std::vector<LineMarker> lineMarkersIn(std::string_view text) {
  std::vector<LineMarker> markers;
  findHashLine(text, [&](const HashLine& line) {
    const bool isDirective = line.word == "line" && !line.isSpaced;
    llvm::StringRef number = line.word, rest = line.rest;
    if (isDirective)
      std::tie(number, rest) = llvm::getToken(rest);
    const std::optional<std::string> path = stringAt(rest.ltrim());
    std::uint32_t value = 0;
    // Without a file's name, `# 4` is a remark.
    if (!number.getAsInteger(10, value) && (path || (isDirective && rest.empty())))
      markers.push_back({line.next, path.value_or(markers.empty() ? "" : markers.back().path), value});
    return false;
  });
  return markers;
}

} // namespace wavelens

#include "backend/codegen/scanning.h"

#include "text/strings.h"

#include <cctype>
#include <charconv>

namespace wavelens::codegen {
namespace {

constexpr std::string_view Sigils = "%@$!#&";

Offset endOfLine(std::string_view text, Offset offset) {
  return std::min(text.find('\n', offset), text.size());
}

/// Calls `visit(Range)` for each token outside comments, until it returns true.
template <typename Visitor>
void forEachToken(std::string_view text, Range within, Visitor visit) {
  text = text.substr(0, within.end);
  for (Offset at = within.begin; at < text.size();) {
    if (text[at] == ';') {
      at = endOfLine(text, at);
    } else if (std::isspace(static_cast<unsigned char>(text[at]))) {
      ++at;
    } else {
      const Range token = tokenAt(text, at);
      if (visit(token))
        return;
      at = token.end;
    }
  }
}

/// Undoes LLVM's quoting of a name, in which `\22` is a byte in hexadecimal.
std::string unquoted(std::string_view name) {
  if (!name.starts_with('"') || name.size() < 2)
    return std::string(name);
  name = name.substr(1, name.size() - 2);
  std::string result;
  for (std::size_t i = 0; i < name.size(); ++i) {
    unsigned char byte = name[i];
    if (byte == '\\' && i + 2 < name.size() && name[i + 1] != '\\') {
      std::from_chars(&name[i + 1], &name[i + 1] + 2, byte, 16);
      i += 2;
    } else if (byte == '\\') {
      ++i;
    }
    result += static_cast<char>(byte);
  }
  return result;
}

} // namespace

LineTable::LineTable(std::string_view text) : size_(text.size()) {
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1))
    starts_.push_back(end + 1);
}

Offset LineTable::offset(unsigned line, unsigned column) const {
  if (line >= starts_.size())
    return size_;
  const Offset end = line + 1 < starts_.size() ? starts_[line + 1] - 1 : size_;
  return starts_[line] + std::min(column, end - starts_[line]);
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (Offset begin = 0; begin < text.size();) {
    const Offset end = endOfLine(text, begin);
    lines.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return lines;
}

Range rangeOf(std::string_view text, std::string_view part) {
  const auto begin = static_cast<Offset>(part.data() - text.data());
  return {begin, static_cast<Offset>(begin + part.size())};
}

bool isNameCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '.' || c == '-' || c == '$';
}

Range tokenAt(std::string_view text, Offset offset) {
  if (offset >= text.size() || text[offset] == '\n' || text[offset] == '\r')
    return {offset, offset};
  Offset end = offset + (Sigils.find(text[offset]) != std::string_view::npos ? 1 : 0);
  if (end < text.size() && text[end] == '"') {
    const std::size_t close = text.find_first_of("\"\n", end + 1);
    if (close != std::string_view::npos && text[close] == '"')
      return {offset, static_cast<Offset>(close + 1)};
  }
  while (end < text.size() && isNameCharacter(text[end]))
    ++end;
  return {offset, std::max(end, offset + 1)};
}

Range errorRangeAt(std::string_view text, Offset offset) {
  const Range token = tokenAt(text, offset);
  const std::size_t last = text.substr(0, token.end).find_last_not_of(" \t\r\n");
  if (last == std::string_view::npos)
    return token;
  const auto lineStart = static_cast<Offset>(text.rfind('\n', last) + 1);
  if (token.size() == 0)
    return rangeOf(text, trimmed(text.substr(lineStart, last + 1 - lineStart)));
  const std::size_t opening =
      text[last] == '\'' && last > 0 ? text.rfind('\'', last - 1) : std::string_view::npos;
  return opening != std::string_view::npos && opening >= lineStart
             ? Range{static_cast<Offset>(opening), token.end}
             : token;
}

Range trimmedCode(std::string_view text, Range range) {
  std::optional<Range> code;
  forEachToken(text, range, [&](Range token) {
    code = Range{code ? code->begin : token.begin, token.end};
    return false;
  });
  return code.value_or(Range{range.begin, range.begin});
}

std::optional<Range> findToken(std::string_view text, Range within, std::string_view word) {
  std::optional<Range> found;
  forEachToken(text, within, [&](Range token) {
    if (text.substr(token.begin, token.size()) == word)
      found = token;
    return found.has_value();
  });
  return found;
}

std::optional<Range> findGlobal(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::size_t lineStart = text.rfind('\n', at) + 1;
    const std::string_view before = trimmed(text.substr(lineStart, at - lineStart));
    const bool opensLine = before.empty() || (startsWithAny(before, {"define ", "declare "}) &&
                                              !contains(before, "@") && !contains(before, ";"));
    if (const Range token = tokenAt(text, at); opensLine && token.size() == name.size())
      return token;
  }
  return std::nullopt;
}

Activity activityOf(std::string_view trace) {
  constexpr std::string_view Opening = "Running pass '";
  constexpr std::string_view OnFunction = "' on function '@";
  Activity activity;
  for (std::string_view line : linesOf(trace)) {
    if (!line.starts_with(Opening))
      continue;
    line.remove_prefix(Opening.size());
    activity.pass = line.substr(0, std::min(line.find("' on "), line.rfind('\'')));
    if (const std::size_t at = line.find(OnFunction); at != std::string_view::npos) {
      line.remove_prefix(at + OnFunction.size());
      activity.function = unquoted(line.substr(0, line.rfind('\'')));
    }
  }
  return activity;
}

} // namespace wavelens::codegen

#include "text/markdown.h"

#include "text/strings.h"

namespace wavelens::markdown {
namespace {

char printable(char c) { return static_cast<unsigned char>(c) < ' ' ? ' ' : c; }

/// More backticks than any run in `raw`, and at least `least`.
std::string fence(std::string_view raw, std::size_t least) {
  std::size_t run = 0;
  for (const char c : raw) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return {std::string(least, '`')};
}

} // namespace

std::string text(std::string_view raw) {
  constexpr std::string_view Active = "\\`*_[]<>&#|~!$:@";
  std::string escaped;
  for (const char c : raw) {
    if (Active.find(c) != std::string_view::npos)
      escaped += '\\';
    escaped += printable(c);
  }
  return escaped;
}

std::string code(std::string_view raw) {
  std::string line(raw);
  std::transform(line.begin(), line.end(), line.begin(), printable);
  const std::string ticks = fence(raw, 1);
  const std::string_view pad = ticks.size() > 1 || raw.empty() ? " " : "";
  return concat(ticks, pad, line, pad, ticks);
}

std::string block(std::string_view raw, std::string_view language) {
  const std::string ticks = fence(raw, 3);
  return concat(ticks, language, '\n', raw, raw.ends_with('\n') ? "" : "\n", ticks, '\n');
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::string out;
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& cell : row) {
      out += "| ";
      // A bar ends a cell even inside a code span, unless an odd number of backslashes is before it.
      bool escaped = false;
      for (const char c : cell) {
        if (c == '|' && !escaped)
          out += '\\';
        escaped = c == '\\' && !escaped;
        out += c;
      }
      out += ' ';
    }
    out += "|\n";
    if (&row == &rows.front())
      out += concat('|', join(std::vector<std::string>(row.size(), "---"), "|"), "|\n");
  }
  return out;
}

} // namespace wavelens::markdown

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

std::size_t backticksAt(std::string_view text) { return std::min(text.find_first_not_of('`'), text.size()); }

std::string plainLine(std::string_view line) {
  std::string plain;
  while (!line.empty()) {
    const std::size_t ticks = backticksAt(line);
    const std::size_t close = ticks > 0 ? line.find(line.substr(0, ticks), ticks) : std::string_view::npos;
    if (close != std::string_view::npos) {
      plain += trimmed(line.substr(ticks, close - ticks));
      line.remove_prefix(close + ticks);
      continue;
    }
    const bool isEscaped = line.size() > 1 && line.front() == '\\';
    if (line.front() != '*')
      plain += line[isEscaped ? 1 : 0];
    line.remove_prefix(isEscaped ? 2 : 1);
  }
  return plain;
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

std::string toPlainText(std::string_view markdown) {
  std::string plain;
  std::string_view openFence;
  while (!markdown.empty()) {
    const std::string_view line = markdown.substr(0, markdown.find('\n'));
    markdown.remove_prefix(std::min(line.size() + 1, markdown.size()));
    const std::size_t ticks = backticksAt(line);
    if (!openFence.empty() && line == openFence)
      openFence = {};
    else if (!openFence.empty())
      plain += concat(line, '\n');
    else if (ticks >= 3 && !contains(line.substr(ticks), "`"))
      openFence = line.substr(0, ticks);
    else if (!line.starts_with("|---"))
      plain += plainLine(line) + '\n';
  }
  return std::string(trimmed(plain));
}

} // namespace wavelens::markdown

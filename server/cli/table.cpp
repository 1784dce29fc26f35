#include "cli/table.h"

#include "text/demangle.h"

#include <algorithm>

namespace wavelens::cli {

std::string table(const std::vector<Row>& rows, Painter paint) {
  constexpr std::size_t WordColumns = 2;
  constexpr std::size_t WidestColumn = ShortNameWidth + std::string_view(" #10").size();
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(widthOf(row[i]), WidestColumn));
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], widthOf(row[i])), ' ');
      line += "  " + (i < WordColumns ? row[i] + padding : padding + row[i]);
    }
    text += (text.empty() ? paint(Style::Bold, line) : line) + '\n';
  }
  return text;
}

} // namespace wavelens::cli

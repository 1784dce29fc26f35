#include "syntax/columns.h"

namespace wavelens {
namespace {

constexpr Offset Stride = 256;

/// Each byte that starts a character counts one unit, and one that starts four bytes counts two.
std::uint32_t unitsIn(std::string_view text) {
  std::uint32_t units = 0;
  for (const unsigned char byte : text)
    units += ((byte & 0xC0) != 0x80) + (byte >= 0xF0);
  return units;
}

} // namespace

Position Columns::position(Offset offset) {
  const std::uint32_t number = file_.lineOf(offset);
  const Range line = file_.lineRange(number);
  offset = std::min(offset, line.end);
  if (offset - line.begin < Stride)
    return file_.position(offset, ColumnUnit::Utf16);
  const Offset steps = (offset - line.begin) / Stride;
  std::vector<std::uint32_t>& columns = milestones_.try_emplace(number, 1, 0U).first->second;
  while (columns.size() <= steps) {
    const Offset from = line.begin + (columns.size() - 1) * Stride;
    columns.push_back(columns.back() + unitsIn(file_.slice({from, from + Stride})));
  }
  return {number, columns[steps] + unitsIn(file_.slice({line.begin + steps * Stride, offset}))};
}

} // namespace wavelens

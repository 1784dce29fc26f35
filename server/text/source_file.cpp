#include "text/source_file.h"

#include "text/strings.h"

#include <algorithm>
#include <cstring>

namespace wavelens {
namespace {

/// Appends the start of each line that begins after a byte of `range`.
void findLineStarts(std::string_view text, Range range, std::vector<Offset>& starts) {
  for (Offset at = range.begin; at < range.end; ++at) {
    const char c = text[at];
    if (c == '\n' || (c == '\r' && (at + 1 == text.size() || text[at + 1] != '\n')))
      starts.push_back(at + 1);
  }
}

struct Character {
  Offset bytes;
  std::uint32_t columns;
};

/// A byte that starts no UTF-8 sequence counts as one character, as editors show it.
Character firstCharacter(std::string_view text, ColumnUnit unit) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0xC2 || lead > 0xF4 || unit == ColumnUnit::Byte)
    return {1, 1};
  const Offset bytes = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (Offset i = 1; i < bytes; ++i)
    if (i == text.size() || (static_cast<unsigned char>(text[i]) & 0xC0) != 0x80)
      return {1, 1};
  return {bytes, bytes == 4 && unit == ColumnUnit::Utf16 ? 2U : 1U};
}

std::optional<Offset> across(Range from, Range to, Offset offset) {
  if (offset <= from.begin)
    return offset;
  if (offset >= from.end)
    return offset - from.end + to.end;
  return std::nullopt;
}

} // namespace

std::optional<Language> languageOfPath(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  const std::string extension = lowerCase(dot == std::string_view::npos ? "" : path.substr(dot));
  if (isOneOf(extension, {".s", ".sx", ".asm", ".inc", ".amdgcn", ".isa", ".amdisa"}))
    return Language::Assembly;
  if (isOneOf(extension, {".ll", ".llir"}))
    return Language::Ir;
  if (extension == ".mir")
    return Language::Mir;
  return std::nullopt;
}

SourceFile::SourceFile(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {}

std::string_view SourceFile::slice(Range range) const {
  const std::size_t begin = std::min<std::size_t>(range.begin, text_.size());
  return std::string_view(text_).substr(begin, range.end > begin ? range.end - begin : 0);
}

const std::vector<Offset>& SourceFile::lineStarts() const {
  std::call_once(indexed_, [this] {
    lineStarts_.push_back(0);
    findLineStarts(text_, {0, static_cast<Offset>(text_.size())}, lineStarts_);
  });
  return lineStarts_;
}

std::uint32_t SourceFile::lineCount() const { return lineStarts().size(); }

std::uint32_t SourceFile::lineOf(Offset offset) const {
  const std::vector<Offset>& starts = lineStarts();
  return std::upper_bound(starts.begin(), starts.end(), offset) - starts.begin() - 1;
}

Range SourceFile::lineRange(std::uint32_t line) const {
  const std::vector<Offset>& starts = lineStarts();
  const auto size = static_cast<Offset>(text_.size());
  if (line >= starts.size())
    return {size, size};
  Range range{starts[line], line + 1 < starts.size() ? starts[line + 1] : size};
  while (range.end > range.begin && (text_[range.end - 1] == '\n' || text_[range.end - 1] == '\r'))
    --range.end;
  return range;
}

std::string_view SourceFile::lineEnding() const {
  return lineCount() > 1 ? slice({lineRange(0).end, lineRange(1).begin}) : "\n";
}

Position SourceFile::position(Offset offset, ColumnUnit unit) const {
  Position position{lineOf(offset), 0};
  for (std::string_view rest = slice({lineStarts()[position.line], offset}); !rest.empty();) {
    const Character character = firstCharacter(rest, unit);
    position.column += character.columns;
    rest.remove_prefix(character.bytes);
  }
  return position;
}

Offset SourceFile::offset(Position position, ColumnUnit unit) const {
  Range rest = lineRange(position.line);
  for (std::uint32_t column = 0; column < position.column && rest.size() > 0;) {
    const Character character = firstCharacter(slice(rest), unit);
    column += character.columns;
    rest.begin += character.bytes;
  }
  return rest.begin;
}

SourceRef SourceFile::edited(Range range, std::string_view replacement) const {
  range.end = std::min<std::size_t>(range.end, text_.size());
  range.begin = std::min(range.begin, range.end);
  std::string text;
  text.reserve(text_.size() - range.size() + replacement.size());
  text.append(text_, 0, range.begin).append(replacement).append(text_, range.end);
  auto file = std::make_shared<SourceFile>(path_, std::move(text));
  std::call_once(file->indexed_, [&] {
    // The byte before the edit is scanned again, since it may be the CR of a CRLF that was split or made.
    const std::vector<Offset>& old = lineStarts();
    const Range scanned{range.begin - (range.begin > 0),
                        range.begin + static_cast<Offset>(replacement.size())};
    file->lineStarts_.assign(old.begin(), old.begin() + lineOf(scanned.begin) + 1);
    findLineStarts(file->text_, scanned, file->lineStarts_);
    for (std::size_t line = lineOf(range.end) + 1; line < old.size(); ++line)
      file->lineStarts_.push_back(old[line] - range.end + scanned.end);
  });
  return file;
}

TextChange TextChange::between(std::string_view before, std::string_view after) {
  constexpr std::size_t Stride = 1024;
  const std::size_t shorter = std::min(before.size(), after.size());
  std::size_t head = 0;
  while (head + Stride <= shorter && std::memcmp(&before[head], &after[head], Stride) == 0)
    head += Stride;
  while (head < shorter && before[head] == after[head])
    ++head;
  std::size_t tail = 0;
  while (head + tail + Stride <= shorter && std::memcmp(&before[before.size() - tail - Stride],
                                                        &after[after.size() - tail - Stride], Stride) == 0)
    tail += Stride;
  while (head + tail < shorter && before[before.size() - tail - 1] == after[after.size() - tail - 1])
    ++tail;
  const auto begin = static_cast<Offset>(head);
  return {{begin, static_cast<Offset>(before.size() - tail)},
          {begin, static_cast<Offset>(after.size() - tail)}};
}

std::optional<Offset> TextChange::forward(Offset offset) const { return across(removed, inserted, offset); }

std::optional<Offset> TextChange::backward(Offset offset) const { return across(inserted, removed, offset); }

} // namespace wavelens

// A file's text and the ways to point into it. Inside wavelens a position is a byte offset; lines and
// columns exist only at the edges.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavelens {

using Offset = std::uint32_t;

/// The bytes from `begin` up to `end`.
struct Range {
  Offset begin = 0;
  Offset end = 0;

  Offset size() const { return end - begin; }
  /// A cursor just after the last character still touches the range.
  bool touches(Offset offset) const { return begin <= offset && offset <= end; }
  auto operator<=>(const Range&) const = default;
};

/// Both start at 0.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const Position&) const = default;
};

enum class ColumnUnit { Byte, Utf16, CodePoint };

enum class Language { Assembly, Mir, Ir };

/// The language that a file's extension stands for, in either case.
std::optional<Language> languageOfPath(std::string_view path);

/// Immutable, so that snapshots and threads can share it.
class SourceFile {
public:
  SourceFile(std::string path, std::string text);

  /// An absolute path, or any other name for a text that is not on disk.
  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  /// Clamped to the text, as is every offset, line and column below.
  std::string_view slice(Range range) const;

  /// A line ends at LF, CRLF or a lone CR.
  std::uint32_t lineCount() const;
  std::uint32_t lineOf(Offset offset) const;
  /// Without the line's end.
  Range lineRange(std::uint32_t line) const;
  /// What a new line in this file should end with.
  std::string_view lineEnding() const;

  Position position(Offset offset, ColumnUnit unit) const;
  Offset offset(Position position, ColumnUnit unit) const;

  /// This file with `range` replaced. It reuses the line table, so an edit does not scan the text.
  std::shared_ptr<const SourceFile> edited(Range range, std::string_view replacement) const;

private:
  const std::vector<Offset>& lineStarts() const;

  std::string path_;
  std::string text_;
  mutable std::once_flag indexed_;
  mutable std::vector<Offset> lineStarts_;
};

using SourceRef = std::shared_ptr<const SourceFile>;

/// The smallest replacement that turns one text into another: `removed` in the old, `inserted` in the new.
struct TextChange {
  Range removed;
  Range inserted;

  static TextChange between(std::string_view before, std::string_view after);
  /// Where an offset of the old text is in the new one; nothing if it was replaced.
  std::optional<Offset> forward(Offset offset) const;
  std::optional<Offset> backward(Offset offset) const;
};

} // namespace wavelens

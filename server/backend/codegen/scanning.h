// Finding things in the text of IR and MIR, and in what LLVM prints, where LLVM gives no place or only a
// point.
#pragma once

#include "text/source_file.h"

namespace wavelens::codegen {

/// Lines as LLVM counts them: only LF ends one.
class LineTable {
public:
  explicit LineTable(std::string_view text);
  /// Both start at 0, and are clamped.
  Offset offset(unsigned line, unsigned column) const;

private:
  std::vector<Offset> starts_{0};
  Offset size_;
};

/// The lines of a text, without their LF.
std::vector<std::string_view> linesOf(std::string_view text);
/// Where a view into `text` lies.
Range rangeOf(std::string_view text, std::string_view part);
bool isNameCharacter(char c);
/// The name, number or string that starts at an offset, with its sigil; else one character of the line.
Range tokenAt(std::string_view text, Offset offset);
/// What to underline for an error that LLVM points at with one offset. Past the end of a line or a quoted
/// value, that is the line or the value.
Range errorRangeAt(std::string_view text, Offset offset);
/// Without the white space and the `;` comments at its ends.
Range trimmedCode(std::string_view text, Range range);
/// The first place in `within` where `word` is a whole token, outside comments and strings.
std::optional<Range> findToken(std::string_view text, Range within, std::string_view word);
/// The name of a global in the line that defines or declares it. `name` is as LLVM prints it, with `@`.
std::optional<Range> findGlobal(std::string_view text, std::string_view name);

/// What LLVM's stack of activities says it was doing. Either may be empty.
struct Activity {
  std::string pass;
  std::string function;
};
Activity activityOf(std::string_view trace);

} // namespace wavelens::codegen

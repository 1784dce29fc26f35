// The lines of an assembly file that belong to the C preprocessor, as far as they can be told without running
// it. The assembler takes them for comments.
#pragma once

#include "text/source_file.h"

namespace wavelens {

/// Its extension says that a compiler preprocesses it: `.S` or `.sx`.
bool hasPreprocessedExtension(std::string_view path);

/// Where the extension does not say so, only a line that nobody writes as a remark counts: `#include "x"`,
/// `#define X` or `#endif`, with no space after the `#`.
bool hasDirectives(const SourceFile& file);

/// It lies between an `#if` and its `#endif`.
bool isInsideConditional(const SourceFile& file, Offset offset);

/// `# 12 "a.S"`, as the preprocessor's output has them, or `#line 12 "a.S"`.
struct LineMarker {
  /// The start of the next line, which is the one that it speaks of.
  Offset from = 0;
  /// Empty for the file that holds the marker.
  std::string path;
  /// Counted from 1.
  std::uint32_t line = 0;
};

/// In the order of the text. One that names no file keeps that of the one before.
std::vector<LineMarker> lineMarkersIn(std::string_view text);

} // namespace wavelens

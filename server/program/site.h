// Where something is written, and through which macros and includes the assembler came to it.
#pragma once

#include "diagnostics/diagnostic.h"

namespace wavelens {

/// An index into Program::contexts.
using ContextId = std::uint32_t;
constexpr ContextId TopLevel = 0;

/// Text in the file of `context`. In a macro it is the body's text, before arguments are put in.
struct Site {
  Range range;
  ContextId context = TopLevel;

  auto operator<=>(const Site&) const = default;
};

/// One entry into a macro, a repetition or an included file.
struct Context {
  enum class Kind : std::uint8_t { File, Include, Macro, Repetition };

  Kind kind = Kind::File;
  /// The file that holds the included text or the body.
  FileId file = CheckedFile;
  /// The statement that entered it. For a repetition, that is all from `.rept` to `.endr`.
  Site entry;
};

} // namespace wavelens

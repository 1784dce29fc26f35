// A finding, as every layer reports it and both edges print it.
#pragma once

#include "text/source_file.h"

namespace wavelens {

/// An index into Program::files.
using FileId = std::uint32_t;
constexpr FileId CheckedFile = 0;

struct Location {
  FileId file = CheckedFile;
  Range range;

  auto operator<=>(const Location&) const = default;
};

enum class Severity : std::uint8_t { Error, Warning, Information, Hint };

/// A place in the source that code was compiled from. That file need not exist here.
struct SourceLocation {
  std::string path;
  /// Both start at 1.
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  /// The line, if the file is here and may be shown; see engine/source_files.h.
  std::optional<std::string> text;

  bool operator==(const SourceLocation&) const = default;
};

struct Related {
  Location location;
  std::string message;
  /// A step on the way from the diagnostic's place, through macros and includes, to the text that it is
  /// about.
  bool isExpansion = false;
  /// If set, this is the place to show, and `location` is only the diagnostic's own.
  std::optional<SourceLocation> source;

  bool operator==(const Related&) const = default;
};

struct Edit {
  Location location;
  std::string text;

  auto operator<=>(const Edit&) const = default;
};

/// Edits that do not overlap, against the texts that were checked.
struct Fix {
  std::string title;
  std::vector<Edit> edits;
  /// The edits rewrite code, so the engine offers them only after it has seen the result come out clean.
  bool needsTrial = false;
  /// It only adds waits or padding, or raises a declared size, and that is all that the fault calls for. If a
  /// trial proves as much, it is applied unseen; see engine/safe_fixes.h.
  bool mayBeSafe = false;

  bool operator==(const Fix&) const = default;
};

struct Diagnostic {
  /// One of those in docs/diagnostics.md.
  std::string code;
  Severity severity = Severity::Warning;
  /// In the checked file.
  Range range;
  std::string message;
  std::vector<Related> related;
  /// The best comes first.
  std::vector<Fix> fixes;
  /// It might not hold on another GPU, so it is only information where the GPU was guessed.
  bool dependsOnGpu = false;
  /// For a check's finding: the index of its function, and which of the check's rules it breaks, if it has
  /// several.
  std::optional<std::uint32_t> function;
  std::string rule;

  bool operator==(const Diagnostic&) const = default;
};

} // namespace wavelens

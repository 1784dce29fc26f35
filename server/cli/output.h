// The output formats. Each input is printed to a piece of its own on whichever core analysed it, and the
// pieces are written in order as they become ready.
#pragma once

#include "cli/command_line.h"
#include "cli/input.h"
#include "engine/snapshot.h"

namespace wavelens::cli {

/// One result: an input and its snapshot.
struct Checked {
  const Input& input;
  const Snapshot& snapshot;
  /// What the user calls it, such as "lib.so(gfx942#3)".
  std::string path = input.name();
  /// False for what is binary, since its fixes are edits of a listing.
  bool canBeFixed = !input.member;
  /// Those that a baseline leaves.
  std::span<const Diagnostic> diagnostics = snapshot.diagnostics;

  /// Those that `--function` picks. Ask no figures of the others: that is the work which it saves.
  std::vector<std::reference_wrapper<const Function>> functions() const;
  bool hasAllFunctions() const { return snapshot.options.functionPatterns.empty(); }
  const SourceFile& file(FileId id) const {
    return id == CheckedFile ? *snapshot.file : *snapshot.program().files[id];
  }
  std::string pathOf(FileId id) const { return id == CheckedFile ? path : shownPath(file(id).path()); }
  /// Another file's path is relative if the file is below the current folder.
  std::string shownPath(const std::string& absolute) const;
  /// Starting at 1, in characters.
  Position place(FileId id, Offset offset) const;
};

/// A path that gave no result.
struct Trouble {
  std::string path;
  std::string message;
};

class Output {
public:
  virtual ~Output() = default;

  virtual std::string opening() const { return {}; }
  /// It may be empty.
  virtual std::string piece(const Checked& checked) const = 0;
  /// Between pieces that are not empty.
  virtual std::string_view separator() const { return {}; }
  virtual std::string closing(const std::vector<Trouble>& /*troubles*/) const { return {}; }
};

std::unique_ptr<Output> diagnosticsOutput(const Invocation& invocation);
std::unique_ptr<Output> reportOutput(const Invocation& invocation);
/// Headings tell several inputs apart.
std::unique_ptr<Output> listOutput(bool withHeadings);
/// Only `report` pays for the estimate of loops and for the register peak.
std::unique_ptr<Output> jsonOutput(bool isReport);
std::unique_ptr<Output> sarifOutput();
std::unique_ptr<Output> graphOutput();

std::string_view nameOf(Severity severity);
/// "local", "spill", "saved-register" or "padding".
std::string_view nameOf(FramePart::Kind kind);

} // namespace wavelens::cli

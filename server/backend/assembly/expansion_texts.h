// Keeps what macro calls and repetitions became, for hovers. The assembler expands one level at a time, each
// into a buffer of its own, so a repetition's text is spliced into the text that holds its `.irp` or `.rept`.
#pragma once

#include "program/program.h"

namespace wavelens {

class ExpansionTexts {
public:
  /// The texts go to `program.expansions`.
  explicit ExpansionTexts(Program& program) : program_(program) {}

  /// Each is called once the expansion's context is the program's last. `text` is the assembler's buffer,
  /// without the directive that it appends.
  void enterMacro(const char* call, std::string_view text);
  /// `written` is from the directive to the end of its `.endr` line.
  void enterRepetition(std::string_view written, std::string_view text);
  /// At the end of the file.
  void finish() { leaveUntil(nullptr); }

private:
  /// A buffer that the assembler is inside of.
  struct Open {
    /// What has not been copied yet.
    std::string_view rest;
    /// An index into Program::expansions; nothing for a text that is not kept.
    std::optional<std::size_t> expansion;
    bool isInMacro = false;
  };

  /// Closes the buffers that the assembler has left, to be at `statement`.
  void leaveUntil(const char* statement);
  std::optional<std::size_t> startExpansion();
  void append(const Open& open, std::string_view text);

  Program& program_;
  std::vector<Open> open_;
  std::size_t bytes_ = 0;
};

} // namespace wavelens

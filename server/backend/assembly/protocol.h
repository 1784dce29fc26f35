// What the server and an assembling worker say to each other.
#pragma once

#include "backend/worker/channel.h"
#include "program/program.h"
#include "target/options.h"
#include "target/target.h"

namespace wavelens {

/// The server sends this, then the text.
struct AssemblyOrder {
  Target target;
  std::map<std::string, std::int64_t> defsyms;
  Limits limits;
  /// 0 for LLVM's default.
  unsigned codeObjectVersion = 0;
  /// Statements that cost an earlier worker its life, in order. They are read as code that may do anything.
  std::vector<Range> skipped;
  /// Give up once more than this many things do not fit the GPU.
  std::optional<std::uint64_t> mostMisfits;
  bool isListing = false;
  /// The text is a few lines of a larger file, so there is no object to finish.
  bool isExcerpt = false;
  /// See Options::isTargetChosen.
  bool isTargetChosen = false;
};

enum class AssemblyMessage : std::uint8_t {
  /// Then the name and the including file. The server answers with an IncludedFile, and its text if found.
  Include,
  /// Then the program, as it stands at the end of the text, and the number of misfits.
  Parsed,
  /// Then the source lines again, with what the finished object adds to them.
  InlinedCalls,
  /// Then the diagnostics of laying out and writing the object. It is the last message.
  Finished,
  /// Then a diagnostic, and the statement to skip on another try. It is the last message.
  LimitPassed,
  /// Then the target id that the text states, if any. It is the last message.
  GaveUp,
};

struct IncludedFile {
  std::optional<FileId> file;
  /// Why a file that exists was not read.
  std::string refusal;
};

/// A worker's progress is the outermost statement that it is in.
inline std::uint64_t progressOf(Range statement) {
  return std::uint64_t{statement.begin + 1} << 32 | statement.end;
}
inline std::optional<Range> statementOf(std::uint64_t progress) {
  if (progress == 0)
    return std::nullopt;
  return Range{static_cast<Offset>(progress >> 32) - 1, static_cast<Offset>(progress)};
}

void runAssembler(Channel& channel);

} // namespace wavelens

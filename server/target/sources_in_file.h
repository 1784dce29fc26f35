// The sources of options inside a file. They are found by searching for a few words, since the file cannot be
// parsed until its target is known.
#pragma once

#include "target/option_source.h"

namespace wavelens {

/// A `RUN:` line that calls llc, llvm-mc or opt.
struct RunLine {
  /// Its words, which name it whatever moves around it.
  std::string command;
  /// Of its first `RUN:`.
  Offset offset = 0;
  OptionSource source;
};

/// The first `most`.
std::vector<RunLine> runLinesOf(const SourceFile& file, std::size_t most = SIZE_MAX);

/// Its `wavelens:` comments, a RUN line and what it states, strongest first. See Options::runLine.
std::vector<OptionSource> sourcesInFile(const SourceFile& file, Language language, std::string_view runLine);

} // namespace wavelens

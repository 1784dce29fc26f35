// Which of the command line's `--function` and `--arg` have met something, in any file.
#pragma once

#include "cli/output.h"

namespace wavelens::cli {

struct Matches {
  std::set<std::string> patterns;
  std::set<std::string> arguments;

  static Matches in(const Checked& checked, const Options& asked);
  void addFunction(std::string_view symbol, const Options& asked);
  void add(const Matches& other);
  /// A message for each that has met nothing.
  std::vector<std::string> missingFunctions(const Options& asked) const;
  std::vector<std::string> missingArguments(const Options& asked) const;
};

} // namespace wavelens::cli

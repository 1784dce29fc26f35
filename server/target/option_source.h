// One of the places that can say how to read a file, before its words are checked and weighed against others.
#pragma once

#include "target/options.h"

namespace wavelens {

/// A `--kernel` or an `--arg` of a comment. Whether the file has it shows only once the file is read.
struct LaunchName {
  /// Empty for an argument of every kernel.
  std::string kernel;
  /// A name or an offset. Empty for `--kernel` itself.
  std::string argument;
  Range range;
};

struct OptionSource {
  enum class Kind : std::uint8_t {
    /// Written for wavelens: the command line, a comment, .wavelens.json or the settings.
    Ours,
    /// Written for LLVM, which goes on when it does not know the GPU.
    Advisory,
    /// A target id that the assembler compares with its own, letter by letter.
    Directive,
  };

  struct Problem {
    Range range;
    std::string message;
  };

  Kind kind = Kind::Ours;
  /// See Target::origin.
  std::string origin;
  /// As written: `triple` may be a whole target id, and `cpu` may have features.
  Options options;
  /// From -march or -arch, which say less than a triple.
  std::string architecture;
  /// Where the values are. They are empty for a source outside the checked file.
  Range tripleRange;
  Range cpuRange;
  Range featuresRange;
  std::vector<Problem> problems;
  std::vector<LaunchName> launchNames;
};

} // namespace wavelens

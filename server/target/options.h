// All that a user can say about how to read a file, from any of the sources that can say it.
#pragma once

#include "target/launch.h"
#include "text/source_file.h"

#include <map>
#include <set>

namespace wavelens {

struct Limits {
  std::uint64_t fileMiB = 256;
  std::uint64_t instructions = 5'000'000;
  std::uint64_t emittedMiB = 1024;
  std::uint64_t includeDepth = 64;
  std::uint64_t diagnostics = 5'000;
  std::uint64_t memoryMiB = 4096;
  /// Assembly gets one more second for each MiB of text.
  std::uint64_t assemblySeconds = 10;
  std::uint64_t compileSeconds = 120;

  std::uint64_t fileBytes() const { return fileMiB << 20; }
  bool operator==(const Limits&) const = default;
};

/// A bound on one figure, for a build to fail on; see target/budgets.h.
struct BuildBudget {
  enum class Figure : std::uint8_t { Scratch, Spills, Vgprs, Lds, Occupancy };

  Figure figure = Figure::Scratch;
  /// Nothing lifts a weaker budget.
  std::optional<std::uint64_t> bound;
  /// A pattern for the functions that it is about; empty for all.
  std::string functions;

  bool operator==(const BuildBudget&) const = default;
};

struct Options {
  /// Each is empty where it is not stated.
  std::string triple;
  std::string cpu;
  std::string features;
  std::optional<Language> language;
  /// Absolute. The folder of the including file is searched as well.
  std::vector<std::string> includeDirs;
  std::map<std::string, std::int64_t> defsyms;
  /// Macros of the C preprocessor: each name, with its parameters if it has any, and its text.
  std::map<std::string, std::string> defines;
  /// Options of LLVM that passed the allow-list, each as `-name` or `-name=value`: the optimisation level,
  /// the instruction selector, the code object version, the pipeline position and `-amdgpu-*`.
  std::vector<std::string> llvmFlags;
  std::set<std::string> disabledChecks;
  Launches launches;
  /// Of those for one figure and function, the first counts.
  std::vector<BuildBudget> budgets;
  /// The checks that only advise on speed run too.
  bool givesAdvice = false;
  /// Only the functions that match one of these are checked; all are if there is none.
  std::vector<std::string> functionPatterns;
  /// The command of the RUN line to follow. The first one stands in for a command that the file lacks.
  std::string runLine;
  /// The user has chosen part of the target for this very file, which overrules an `.amdgcn_target` in it.
  bool isTargetChosen = false;

  bool operator==(const Options&) const = default;
};

} // namespace wavelens

// Merges the sources of a file's options, value by value, in the order that docs/configuration.md gives.
// Guessing a GPU takes the assembler, so that is the engine's job.
#pragma once

#include "diagnostics/diagnostic.h"
#include "target/option_source.h"
#include "text/file_system.h"

namespace wavelens {

struct Configuration {
  /// The triple is in LLVM 22's spelling. A GPU is one that LLVM knows, and so is each feature. The triple
  /// or the GPU is empty where no source states it.
  Options options;
  /// Where the GPU came from; see Target::origin.
  std::string origin;
  /// Not empty if a source states another architecture: its name.
  std::string otherArchitecture;
  /// The file is for a GPU that came after our LLVM, and this says so.
  std::optional<Diagnostic> newerGpu;
  /// A GPU that the path names, for the guess to try first.
  std::string gpuInPath;
  /// What is wrong with the sources themselves, such as an unknown GPU, on the checked file's lines.
  std::vector<Diagnostic> diagnostics;
  std::vector<LaunchName> launchNames;
  /// Files that were looked for or read, such as .wavelens.json.
  std::vector<std::string> consulted;
};

/// `chosen` is the command line or the user's pick; `fallback` is the editor's settings.
Configuration configure(const SourceFile& file, Language language, const Options& chosen,
                        const Options& fallback, const FileSystem& files);

} // namespace wavelens

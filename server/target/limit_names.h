// What each limit is called on the command line and in the editor's settings.
#pragma once

#include "target/options.h"

namespace wavelens {

struct LimitName {
  std::uint64_t Limits::* value;
  std::string_view setting;
  std::string_view option;
  std::string_view description;
  /// Offsets and ids are 32 bits wide.
  std::uint64_t most = 1U << 31;
};

inline constexpr LimitName LimitNames[] = {
    {&Limits::fileMiB, "fileMiB", "--max-file-mib", "Size of a file", 2047},
    {&Limits::instructions, "instructions", "--max-instructions", "Instructions after expansion"},
    {&Limits::emittedMiB, "emittedMiB", "--max-emitted-mib", "Bytes that a file emits"},
    {&Limits::includeDepth, "includeDepth", "--max-include-depth", "Depth of includes"},
    {&Limits::diagnostics, "diagnostics", "--max-diagnostics", "Diagnostics for a file"},
    {&Limits::memoryMiB, "memoryMiB", "--max-memory-mib", "Memory of a process that runs LLVM"},
    {&Limits::assemblySeconds, "assemblySeconds", "--max-assembly-seconds",
     "Processor time to assemble a file, plus 1 s per MiB, and to analyse each 20,000 instructions"},
    {&Limits::compileSeconds, "compileSeconds", "--max-compile-seconds",
     "Processor time to compile IR or MIR"},
};

} // namespace wavelens

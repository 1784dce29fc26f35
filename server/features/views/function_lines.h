// Where functions stand in the checked file and in its generated assembly, so that a view can follow the
// cursor.
#pragma once

#include "engine/snapshot.h"

namespace wavelens {

/// Both start at 0 and are included.
struct LineSpan {
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  bool operator==(const LineSpan&) const = default;
};

/// Function::end, less the padding and whatever else cannot run after the last instruction that can.
InstructionId codeEndOf(const Function& function);

/// The lines of the checked file that make up a function. One that a macro call or an `.include` brings in
/// whole has that line alone. Nothing for a function of the includer that has no part in this file.
std::optional<LineSpan> linesOf(const Snapshot& snapshot, const Function& function);

/// What an IR or MIR file compiles to, and what ties the two together.
struct GeneratedAssembly {
  struct FunctionLink {
    std::string name;
    LineSpan source;
    LineSpan assembly;
  };
  struct LineLink {
    std::uint32_t source = 0;
    std::uint32_t assembly = 0;
  };

  /// Its first line states the target, which the code generator does only for some triples.
  std::string text;
  std::vector<FunctionLink> functions;
  /// In the order of the assembly, for each instruction that is known to come from one line.
  std::vector<LineLink> lines;
  /// The functions that did not compile.
  std::vector<std::string> missing;
};

/// Nothing if there is no generated assembly.
std::optional<GeneratedAssembly> generatedAssemblyOf(const Snapshot& snapshot);

} // namespace wavelens

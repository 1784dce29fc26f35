// The program of one part of a module, with its sites in the IR or MIR.
#pragma once

#include "backend/backend.h"
#include "backend/codegen/plan.h"

namespace wavelens {

struct CompiledPart {
  /// Those of its PlannedPart.
  std::uint64_t key = 0;
  std::vector<Range> extents;

  Program program;
  std::vector<CompiledFunction> functions;
  std::string assembly;
  /// For each instruction.
  std::vector<Range> assemblyRanges;
  std::vector<bool> isInlineAssembly;
  InlineAssembly inlineAssembly;
};

namespace codegen {

using PartRef = std::shared_ptr<const CompiledPart>;

/// Reads the generated assembly, and maps its places back.
PartRef assemblePart(const Job& job, const PlannedPart& planned, Generated generated);

/// The same part where its functions have moved to `extents`. Null if it has to be compiled again.
PartRef movedTo(const PartRef& part, const std::vector<Range>& extents);

} // namespace codegen
} // namespace wavelens

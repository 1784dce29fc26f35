// A program with its functions found and analysed: what the checks and the features read.
#pragma once

#include "analysis/function.h"
#include "backend/worker/cancellation.h"
#include "program/program.h"
#include "target/gpu.h"

namespace wavelens {

struct Analysis {
  /// Functions point into it.
  std::shared_ptr<const Program> program;
  Target target;
  const Gpu* gpu = nullptr;
  /// In the order of their code; those without code come last.
  std::vector<Function> functions;
  /// The most stack among the entry points and chain functions, which all run in one allocation, and who
  /// needs it.
  std::optional<std::uint64_t> pipelineStackSize;
  FunctionId pipelineDeepest = NoFunction;

  /// Null for code before the first function.
  const Function* functionOf(InstructionId id) const;
};

Analysis analyse(std::shared_ptr<const Program> program, const Target& target,
                 const Cancellation& cancellation);

/// The functions along the deepest call path from `function`, itself first, and at most `most` of them.
std::vector<const Function*> deepestPath(const Analysis& analysis, const Function& function,
                                         std::size_t most);
/// "entry 16 + leaf 20 = 36", as plain text.
std::string describeDeepestPath(const Analysis& analysis, const Function& function);
/// "an indirect call in f at line 12".
std::string describeCause(const Analysis& analysis, const Unbounded& unbounded);
/// What the hardware allocates for one wave of an entry point, in bytes.
std::optional<std::uint64_t> scratchPerWave(const Analysis& analysis, const Function& function);
/// What an input load reads: "out (float*)", "n, stride", "grid_size_x". Empty if the file does not say.
std::string describeInputLoad(const Function& function, const InputLoad& load);

} // namespace wavelens

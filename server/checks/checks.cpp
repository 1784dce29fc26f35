#include "checks/checks.h"

#include "analysis/call_graph.h"
#include "analysis/values.h"
#include "timing/timing.h"

#include <future>

namespace wavelens {
namespace {

/// Below this many instructions, starting a thread costs more than it saves.
constexpr std::size_t WorthAThread = 5000;

std::vector<Diagnostic> runTimingChecks(const Analysis& analysis, const Cancellation& cancellation) {
  const Compilation* compilation = analysis.program->compilation.get();
  std::vector<Diagnostic> found;
  for (const Function& function : analysis.functions) {
    if (function.graph.nodes.empty())
      continue;
    if (!compilation || compilation->waitsAreWritten)
      checkWaits(analysis, function, cancellation, found);
    if (!compilation || compilation->hazardsAreWritten)
      checkHazards(analysis, function, cancellation, found);
  }
  return found;
}

void merge(Needs& into, const Needs& other) {
  into.srsrc = into.srsrc != NoInstruction ? into.srsrc : other.srsrc;
  into.flatScratch = into.flatScratch != NoInstruction ? into.flatScratch : other.flatScratch;
  into.stackPointer |= other.stackPointer;
}

} // namespace

std::vector<Needs> needsOf(const Analysis& analysis) {
  std::vector<Needs> needs(analysis.functions.size());
  for (const std::vector<FunctionId>& component :
       componentsOf(analysis.functions, /*followChainCalls=*/true)) {
    Needs all;
    for (const FunctionId id : component) {
      const Function& function = analysis.functions[id];
      const ValueFacts& facts = *function.values;
      for (const ScratchAccess& access : facts.accesses)
        merge(all, access.use.descriptor.empty() ? Needs{.flatScratch = access.instruction}
                                                 : Needs{.srsrc = access.instruction});
      all.stackPointer |= facts.readsStackPointer && function.kind == FunctionKind::Function;
      for (const Call& call : function.calls)
        if (call.callee != NoFunction)
          merge(all, needs[call.callee]);
    }
    for (const FunctionId id : component)
      needs[id] = all;
  }
  return needs;
}

std::vector<Diagnostic> runChecks(const Analysis& analysis, Language language,
                                  const Cancellation& cancellation) {
  const auto policy =
      analysis.program->instructions.size() < WorthAThread ? std::launch::deferred : std::launch::async;
  std::future<std::vector<Diagnostic>> timing =
      std::async(policy, [&] { return runTimingChecks(analysis, cancellation); });

  std::vector<Diagnostic> found;
  const Checker checker{analysis, *analysis.program, found};
  const std::vector<Needs> needs = needsOf(analysis);
  checkStackSizes(checker);
  for (const Function& function : analysis.functions) {
    cancellation.check();
    if (function.graph.nodes.empty())
      continue;
    checkScratchSetup(checker, function, needs);
    checkSrsrc(checker, function, needs);
    checkStackPointer(checker, function, needs);
    // The code generator compiles `poison` to plain reads, and widens loads as it sees fit.
    if (language != Language::Ir) {
      checkUndefinedReads(checker, function);
      checkKernargLoads(checker, function);
    }
    // It also writes the declarations itself.
    if (language == Language::Assembly) {
      checkBudget(checker, function);
      checkMetadata(checker, function);
    }
  }
  for (Diagnostic& diagnostic : timing.get())
    found.push_back(std::move(diagnostic));
  return found;
}

} // namespace wavelens

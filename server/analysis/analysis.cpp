#include "analysis/analysis.h"

#include "analysis/functions.h"
#include "analysis/values.h"

#include <algorithm>
#include <numeric>

namespace wavelens {
namespace {

/// Whatever an entry point or a chain function jumps to is a chain function, and whatever is called is a
/// function, however its own code looks.
void settleKinds(Analysis& analysis) {
  std::vector<FunctionId> pending(analysis.functions.size());
  std::iota(pending.begin(), pending.end(), 0);
  std::vector<bool> isSettled(pending.size());
  while (!pending.empty()) {
    const Function& caller = analysis.functions[pending.back()];
    pending.pop_back();
    const bool ownsScratch = caller.kind != FunctionKind::Function;
    // A copy, since a function that calls itself may lose its results on the way.
    for (const CallOrReturn& call : std::vector(valuesOf(caller).callsAndReturns)) {
      const bool chains = call.ending == Block::Ending::Jump && ownsScratch;
      if (!chains && call.ending != Block::Ending::Call)
        continue;
      for (const auto& [id, symbol] : call.callees) {
        const FunctionKind kind = chains ? FunctionKind::Chain : FunctionKind::Function;
        if (id == NoFunction || isSettled[id] || analysis.functions[id].kind == kind)
          continue;
        Function& callee = analysis.functions[id];
        if (callee.compiled ||
            (callee.isEntryPoint() && (callee.declared.descriptor || callee.declared.metadata)))
          continue;
        callee.kind = kind;
        isSettled[id] = true;
        callee.results.clear();
        pending.push_back(id);
      }
    }
  }
}

} // namespace

Analysis::Analysis(std::shared_ptr<const Program> read, Target readFor, Launches given)
    : program(std::move(read)), target(std::move(readFor)), launches(std::move(given)),
      gpu(&Gpu::of(target)) {
  const trace::Span span("functions");
  functions = findFunctions(*this);
  if (!std::ranges::all_of(functions, &Function::compiled))
    settleKinds(*this);
}

const Function* Analysis::functionOf(InstructionId id) const {
  const auto found = std::partition_point(functions.begin(), functions.end(),
                                          [&](const Function& f) { return f.end <= id; });
  return found != functions.end() && found->first <= id && id < found->end ? &*found : nullptr;
}

} // namespace wavelens

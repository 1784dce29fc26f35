// Sums frames along the call graph.
#include "analysis/stack.h"

#include "analysis/call_graph.h"
#include "analysis/values.h"

#include <algorithm>

namespace wavelens {
namespace {

using Reason = Unbounded::Reason;

constexpr std::uint64_t PalScratchAlignment = 16;
/// Leaves room to round up and to multiply by a wave's lanes.
constexpr std::uint64_t LargestSize = std::uint64_t{1} << 56;
/// Up to this many functions, a cycle is searched for its deepest path that repeats none of them.
constexpr std::size_t LargestSearchedCycle = 8;

std::uint64_t sumOf(std::uint64_t a, std::uint64_t b) {
  return std::min(std::min(a, LargestSize) + std::min(b, LargestSize), LargestSize);
}

void addReason(std::vector<Unbounded>& reasons, const Unbounded& reason) {
  if (std::ranges::count(reasons, reason.reason, &Unbounded::reason) == 0)
    reasons.push_back(reason);
}

struct Descent {
  std::uint64_t size = 0;
  std::optional<std::size_t> call;
};

class Summer {
public:
  explicit Summer(std::vector<Function>& functions)
      : functions_(functions), places_(functions.size(), Outside) {}

  void sum(const std::vector<FunctionId>& component) {
    for (std::size_t place = 0; place < component.size(); ++place)
      places_[component[place]] = place;
    if (component.size() > 1 && component.size() <= LargestSearchedCycle)
      searchCycle(component);
    else
      for (const FunctionId id : component)
        set(id, descend(id, [&](FunctionId callee) {
              return places_[callee] < places_[id] ? totalOf(callee) : std::nullopt;
            }));
    findReasons(component);
    for (const FunctionId id : component)
      places_[id] = Outside;
  }

private:
  static constexpr std::size_t Outside = std::numeric_limits<std::size_t>::max();

  std::optional<std::uint64_t> totalOf(FunctionId id) const { return functions_[id].stack.backendStackSize; }

  /// `inCycle` gives the need of a callee in the same component, or nothing if the call closes a cycle.
  template <typename InCycle>
  Descent descend(FunctionId id, InCycle inCycle) const {
    const Function& function = functions_[id];
    Descent deepest;
    for (std::size_t i = 0; i < function.calls.size(); ++i) {
      const Call& call = function.calls[i];
      if (call.kind == CallKind::Chain)
        continue;
      std::optional<std::uint64_t> callee;
      if (call.callee != NoFunction)
        callee = places_[call.callee] == Outside ? totalOf(call.callee) : inCycle(call.callee);
      const std::uint64_t need = std::max(callee.value_or(0), call.outgoingBytes);
      if (need > deepest.size || (callee && !deepest.call))
        deepest = {need, i};
    }
    return {sumOf(function.stack.frameSize.value_or(0), deepest.size), deepest.call};
  }

  void set(FunctionId id, Descent descent) {
    StackFigures& stack = functions_[id].stack;
    if (!stack.frameSize)
      return;
    stack.backendStackSize = descent.size;
    stack.deepestCall = descent.call;
  }

  void searchCycle(const std::vector<FunctionId>& cycle) {
    // By the set of functions already on the path, and the last of them.
    std::vector<std::optional<Descent>> known(cycle.size() << cycle.size());
    const auto best = [&](const auto& self, unsigned onPath, FunctionId id) -> Descent {
      std::optional<Descent>& result = known[onPath * cycle.size() + places_[id]];
      if (!result)
        result = descend(id, [&](FunctionId callee) {
          const unsigned bit = 1U << places_[callee];
          return (onPath & bit) != 0 ? std::nullopt : std::optional(self(self, onPath | bit, callee).size);
        });
      return *result;
    };
    for (const FunctionId start : cycle) {
      unsigned onPath = 1U << places_[start];
      Descent step = best(best, onPath, start);
      set(start, step);
      for (FunctionId id = start; step.call;) {
        id = functions_[id].calls[*step.call].callee;
        if (id == NoFunction || places_[id] == Outside || (onPath >> places_[id] & 1) != 0)
          break;
        step = best(best, onPath |= 1U << places_[id], id);
        functions_[start].stack.pathInCycle.emplace_back(id, step.call);
      }
    }
  }

  void findReasons(const std::vector<FunctionId>& component) {
    std::vector<Unbounded> shared;
    for (const FunctionId id : component) {
      std::vector<Unbounded>& reasons = functions_[id].stack.unbounded;
      for (const Call& call : functions_[id].calls) {
        if (call.kind == CallKind::Chain)
          continue;
        if (call.callee == NoFunction || !functions_[call.callee].stack.frameSize)
          addReason(reasons,
                    {call.name.empty() ? Reason::IndirectCall : Reason::ExternalCall, call.site, id});
        else if (places_[call.callee] != Outside)
          addReason(reasons, {Reason::Recursion, call.site, id});
      }
      for (const Call& call : functions_[id].calls)
        if (call.kind != CallKind::Chain && call.callee != NoFunction && places_[call.callee] == Outside)
          for (const Unbounded& reason : functions_[call.callee].stack.unbounded)
            addReason(reasons, reason);
      for (const Unbounded& reason : reasons)
        addReason(shared, reason);
    }
    for (const FunctionId id : component) {
      for (const Unbounded& reason : shared)
        addReason(functions_[id].stack.unbounded, reason);
      std::ranges::sort(functions_[id].stack.unbounded, {}, &Unbounded::reason);
    }
  }

  std::vector<Function>& functions_;
  /// Where each function is in the component at hand.
  std::vector<std::size_t> places_;
};

} // namespace

void sumStacks(std::vector<Function>& functions, Abi abi) {
  Summer summer(functions);
  for (const std::vector<FunctionId>& component : componentsOf(functions, /*followChainCalls=*/false))
    summer.sum(component);
  const std::uint64_t alignment = abi == Abi::Pal ? PalScratchAlignment : 1;
  for (Function& function : functions)
    if (function.isEntryPoint() && function.stack.backendStackSize)
      function.stack.scratchSize = (*function.stack.backendStackSize + alignment - 1) / alignment * alignment;
}

} // namespace wavelens

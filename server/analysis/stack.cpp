// Sums frames along the call graph.
#include "analysis/stack.h"

#include "analysis/frames.h"
#include "analysis/resource_symbols.h"
#include "analysis/stated_totals.h"
#include "target/resources.h"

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
  Summer(const std::vector<Function>& functions, std::vector<StackFigures>& stacks)
      : functions_(functions), stacks_(stacks), places_(functions.size(), Outside) {}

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

  std::optional<std::uint64_t> totalOf(FunctionId id) const { return stacks_[id].backendStackSize; }

  /// `inCycle` gives the need of a callee in the same component, or nothing if the call closes a cycle.
  template <typename InCycle>
  Descent descend(FunctionId id, InCycle inCycle) const {
    const std::vector<Call>& calls = callsOf(functions_[id]);
    Descent deepest;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const Call& call = calls[i];
      if (call.kind == CallKind::Chain)
        continue;
      std::optional<std::uint64_t> callee;
      if (call.callee != NoFunction)
        callee = places_[call.callee] == Outside ? totalOf(call.callee) : inCycle(call.callee);
      const std::uint64_t need = std::max(callee.value_or(0), call.outgoingBytes);
      if (need > deepest.size || (callee && !deepest.call))
        deepest = {need, i};
    }
    return {sumOf(stacks_[id].frameSize.value_or(0), deepest.size), deepest.call};
  }

  void set(FunctionId id, Descent descent) {
    StackFigures& stack = stacks_[id];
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
        id = callsOf(functions_[id])[*step.call].callee;
        if (id == NoFunction || places_[id] == Outside || (onPath >> places_[id] & 1) != 0)
          break;
        step = best(best, onPath |= 1U << places_[id], id);
        stacks_[start].pathInCycle.emplace_back(id, step.call);
      }
    }
  }

  void findReasons(const std::vector<FunctionId>& component) {
    std::vector<Unbounded> shared;
    for (const FunctionId id : component) {
      std::vector<Unbounded>& reasons = stacks_[id].unbounded;
      for (const Call& call : callsOf(functions_[id])) {
        if (call.kind == CallKind::Chain)
          continue;
        if (call.callee == NoFunction)
          addReason(reasons,
                    {call.name.empty() ? Reason::IndirectCall : Reason::ExternalCall, call.site, id});
        else if (!stacks_[call.callee].frameSize)
          addReason(reasons, {Reason::UnreadCode, call.site, id});
        else if (places_[call.callee] != Outside)
          addReason(reasons, {Reason::Recursion, call.site, id});
      }
      for (const Call& call : callsOf(functions_[id]))
        if (call.kind != CallKind::Chain && call.callee != NoFunction && places_[call.callee] == Outside)
          for (const Unbounded& reason : stacks_[call.callee].unbounded)
            addReason(reasons, reason);
      for (const Unbounded& reason : reasons)
        addReason(shared, reason);
    }
    for (const FunctionId id : component) {
      for (const Unbounded& reason : shared)
        addReason(stacks_[id].unbounded, reason);
      std::ranges::sort(stacks_[id].unbounded, {}, &Unbounded::reason);
    }
  }

  const std::vector<Function>& functions_;
  std::vector<StackFigures>& stacks_;
  /// Where each function is in the component at hand.
  std::vector<std::size_t> places_;
};

void compareWithLlvm(const Function& function, StackFigures& stack) {
  const std::optional<std::uint64_t> theirs = statedResource(function, "private_seg_size");
  if (!theirs || !stack.backendStackSize || theirs == stack.backendStackSize)
    return;
  stack.llvmStackSize = theirs;
  const bool chains = std::ranges::count(callsOf(function), CallKind::Chain, &Call::kind) > 0;
  const unsigned version = function.program().codeObjectVersion;
  if (theirs > stack.backendStackSize && stack.has(Reason::UnreadCode))
    stack.llvmReason = "it counts code that could not be read here";
  else if (theirs > stack.backendStackSize && chains)
    stack.llvmReason = "it adds chain callees, which reuse the caller's frame";
  else if (theirs > stack.backendStackSize && stack.isDynamic() && version != 0 && version < 5)
    stack.llvmReason = "before code object v5 it adds assumed sizes for unknown callees and dynamic allocas";
  else if (stack.has(Reason::Recursion))
    stack.llvmReason = "it cuts a cycle of calls at another place";
  else if (theirs < stack.backendStackSize)
    stack.llvmReason = stack.has(Reason::IndirectCall) || stack.has(Reason::ExternalCall)
                           ? "it leaves out known callees or outgoing arguments once a callee is unknown"
                           : "the instructions reach beyond the frames that it states";
  else
    stack.llvmReason = "it counts callees that the code does not reach";
}

/// A binary no longer states an entry point's frame. Where the instructions do not show it either, it is what
/// the callees leave of the scratch that the compiler declared, less what rounding may have added.
void inferFrame(const Function& function, std::vector<StackFigures>& stacks, std::uint64_t alignment) {
  constexpr std::uint64_t Word = 4;
  StackFigures& stack = stacks[function.id];
  const Stated exact = function.declared.backendStackSize;
  const Stated declared = exact ? exact : function.declared.scratchSize.primary;
  if (!function.program().countsAreRounded || !stack.frameIsLowerBound || stack.isDynamic() ||
      stack.has(Reason::UnreadCode))
    return;
  std::uint64_t callees = *stack.backendStackSize - *stack.frameSize;
  // LLVM 22 adds chain callees as well.
  for (const Call& call : callsOf(function)) {
    if (call.kind != CallKind::Chain || call.callee == NoFunction)
      continue;
    if (stacks[call.callee].isDynamic() ||
        std::ranges::count(callsOf(function.analysis->functions[call.callee]), CallKind::Chain, &Call::kind) >
            0)
      return;
    callees = std::max(callees, stacks[call.callee].backendStackSize.value_or(0));
  }
  const std::uint64_t others =
      callees + std::max<std::uint64_t>({exact ? Word : alignment, declared.unit, Word}) - Word;
  if (declared.value <= others + *stack.frameSize)
    return;
  const std::uint64_t frame = std::min(declared.value - others, LargestSize);
  *stack.backendStackSize += frame - *stack.frameSize;
  stack.frameSize = frame;
  stack.source = StackFigures::Source::ScratchSize;
}

std::vector<StackFigures> withCallees(const Analysis& analysis, std::vector<StackFigures> stacks) {
  Summer summer(analysis.functions, stacks);
  for (const std::vector<FunctionId>& component : componentsOf(analysis, /*followChainCalls=*/false))
    summer.sum(component);
  return stacks;
}

std::vector<StackFigures> sumStacks(const Analysis& analysis) {
  std::vector<StackFigures> measured;
  measured.reserve(analysis.functions.size());
  std::ranges::transform(analysis.functions, std::back_inserter(measured), measureFrame);
  std::vector<StackFigures> stacks = withCallees(analysis, measured);
  if (inferLeafFrames(analysis, stacks, measured))
    stacks = withCallees(analysis, std::move(measured));
  const std::uint64_t alignment = analysis.target.abi() == Abi::Pal ? PalScratchAlignment : 1;
  for (const Function& function : analysis.functions) {
    StackFigures& stack = stacks[function.id];
    if (function.isEntryPoint() && stack.backendStackSize) {
      if (const std::optional<std::uint64_t> total = statedTotalOf(function, stack))
        stack.backendStackSize = std::max(stack.backendStackSize, total);
      else
        inferFrame(function, stacks, alignment);
      stack.scratchSize = (*stack.backendStackSize + alignment - 1) / alignment * alignment;
    }
    compareWithLlvm(function, stack);
  }
  return stacks;
}

} // namespace

const StackFigures& stackOf(const Function& function) {
  return function.analysis->results.get("stacks", [&] { return sumStacks(*function.analysis); })[function.id];
}

const Function* deepestInPipeline(const Analysis& analysis) {
  return analysis.results.get("pipeline stack", [&] {
    const Function* deepest = nullptr;
    for (const Function& function : analysis.functions)
      if (function.kind != FunctionKind::Function &&
          stackOf(function).backendStackSize > (deepest ? stackOf(*deepest).backendStackSize : std::nullopt))
        deepest = &function;
    return deepest;
  });
}

bool pipelineStackIsLowerBound(const Analysis& analysis) {
  return std::ranges::any_of(analysis.functions, [](const Function& function) {
    const StackFigures& stack = stackOf(function);
    return function.kind != FunctionKind::Function && (!stack.backendStackSize || !stack.unbounded.empty());
  });
}

std::optional<std::uint64_t> scratchPerWave(const Function& function) {
  const std::optional<std::uint64_t> size = stackOf(function).scratchSize;
  const unsigned granule = scratchGranule(*function.gpu);
  return size ? std::optional((*size * function.waveSize + granule - 1) / granule * granule) : std::nullopt;
}

} // namespace wavelens

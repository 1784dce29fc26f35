#include "analysis/stated_totals.h"

#include "analysis/call_graph.h"
#include "analysis/resource_symbols.h"

namespace wavelens {
namespace {

/// Also where it only takes an address on the stack, which proves no size.
bool namesStackPointer(const Function& function) {
  const Program& program = function.program();
  bool isNamed = false;
  for (InstructionId id = function.first; id < function.end && !isNamed; ++id)
    program.forEachAccess(program.instructions[id], function.waveSize,
                          [&](const Access& access) { isNamed |= access.registers.contains(StackPointer); });
  return isNamed;
}

/// Null unless the kernel reaches exactly one function that calls nothing and uses the stack.
const Function* onlyLeafWithStack(const Function& kernel, const std::vector<StackFigures>& stacks) {
  const Function* leaf = nullptr;
  for (const Function* function : reachableFrom(kernel)) {
    const StackFigures& stack = stacks[function->id];
    if (function == &kernel || !callsOf(*function).empty() || !namesStackPointer(*function))
      continue;
    if (leaf || stack.source != StackFigures::Source::Instructions)
      return nullptr;
    leaf = function;
  }
  return leaf;
}

bool deepestPathEndsAt(const Function& kernel, const Function& leaf,
                       const std::vector<StackFigures>& stacks) {
  const Function* function = &kernel;
  // Without recursion, no path is longer than the list of functions.
  for (std::size_t steps = 0; steps < stacks.size() && !callsOf(*function).empty(); ++steps) {
    const Call& call = callsOf(*function)[stacks[function->id].deepestCall.value_or(0)];
    if (call.callee == NoFunction)
      return false;
    function = &kernel.analysis->functions[call.callee];
  }
  return function == &leaf;
}

} // namespace

std::optional<std::uint64_t> statedTotalOf(const Function& kernel, const StackFigures& summed) {
  if (!kernel.isEntryPoint() || !kernel.program().countsAreRounded || summed.isDynamic())
    return std::nullopt;
  const Symbol* symbol = resourceSymbol(kernel, "private_seg_size");
  return symbol && !symbol->firstTerm ? statedResource(kernel, "private_seg_size") : std::nullopt;
}

bool inferLeafFrames(const Analysis& analysis, const std::vector<StackFigures>& summed,
                     std::vector<StackFigures>& measured) {
  bool isRaised = false;
  for (const Function& kernel : analysis.functions) {
    const StackFigures& stack = summed[kernel.id];
    const std::optional<std::uint64_t> total = statedTotalOf(kernel, stack);
    if (!total || !stack.backendStackSize || total <= stack.backendStackSize)
      continue;
    const Function* leaf = onlyLeafWithStack(kernel, summed);
    if (!leaf || !deepestPathEndsAt(kernel, *leaf, summed))
      continue;
    StackFigures& own = measured[leaf->id];
    own.frameSize = own.fixedFrameSize =
        summed[leaf->id].frameSize.value_or(0) + *total - *stack.backendStackSize;
    own.source = StackFigures::Source::ScratchSize;
    own.frameIsLowerBound = false;
    std::erase_if(own.unbounded,
                  [](const Unbounded& u) { return u.reason == Unbounded::Reason::UnknownOffset; });
    isRaised = true;
  }
  return isRaised;
}

} // namespace wavelens

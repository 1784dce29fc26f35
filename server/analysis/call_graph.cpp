#include "analysis/call_graph.h"

#include "analysis/frames.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include <llvm/ADT/SetVector.h>

namespace wavelens {
namespace {

std::vector<Call> callsInCode(const Analysis& analysis, const Function& function) {
  const Program& program = *analysis.program;
  std::vector<Call> calls;
  for (const CallOrReturn& leaving : valuesOf(function).callsAndReturns) {
    if (leaving.ending == Block::Ending::Return)
      continue;
    Call call{.site = program.instructions[leaving.instruction].site, .instruction = leaving.instruction};
    if (leaving.ending == Block::Ending::Jump)
      call.kind = function.kind == FunctionKind::Function ? CallKind::Tail : CallKind::Chain;
    if (leaving.callees.empty())
      calls.push_back(call);
    for (const auto& [callee, symbol] : leaving.callees) {
      call.callee = callee;
      call.name = callee != NoFunction ? analysis.functions[callee].name : program.symbols[symbol].name;
      calls.push_back(call);
    }
  }
  const auto key = [](const Call& call) { return std::tie(call.instruction, call.name); };
  std::ranges::stable_sort(calls, {}, key);
  const auto repeats = std::ranges::unique(calls, {}, key);
  calls.erase(repeats.begin(), repeats.end());
  return calls;
}

/// The code generator knows its callees for certain; the code adds where each call is.
std::vector<Call> callsOfCompiler(const Analysis& analysis, const Function& function) {
  const auto& ids = analysis.results.get("function names", [&] {
    std::unordered_map<std::string_view, FunctionId> byName;
    for (const Function& other : analysis.functions)
      byName.emplace(other.name, other.id);
    return byName;
  });
  std::multimap<Range, InstructionId> instructions;
  for (const CallOrReturn& call : valuesOf(function).callsAndReturns)
    if (call.ending != Block::Ending::Return)
      instructions.emplace(analysis.program->instructions[call.instruction].site.range, call.instruction);
  std::vector<Call> calls;
  for (const CompiledCall& compiled : function.compiled->calls) {
    const auto callee = ids.find(compiled.callee);
    Call& call = calls.emplace_back(Call{
        compiled.kind, compiled.callee, callee == ids.end() ? NoFunction : callee->second, {compiled.range}});
    if (const auto found = instructions.find(compiled.range); found != instructions.end()) {
      call.instruction = found->second;
      instructions.erase(found);
    }
  }
  std::ranges::stable_sort(calls, {}, &Call::instruction);
  return calls;
}

} // namespace

const std::vector<Call>& callsOf(const Function& function) {
  return function.results.get("calls", [&] {
    std::vector<Call> calls =
        (function.compiled ? callsOfCompiler : callsInCode)(*function.analysis, function);
    for (const ScratchAccess& access : valuesOf(function).accesses)
      if (const std::optional<FrameBytes> bytes = frameBytesOf(function, access);
          bytes && bytes->outgoingTo != NoInstruction)
        for (Call& call : std::ranges::equal_range(calls, bytes->outgoingTo, {}, &Call::instruction))
          call.outgoingBytes = std::max(call.outgoingBytes, bytes->end);
    return calls;
  });
}

std::vector<const Call*> distinctCallsOf(const Function& function) {
  std::vector<const Call*> calls;
  std::set<std::pair<std::string_view, CallKind>> seen;
  for (const Call& call : callsOf(function))
    if (seen.emplace(call.name, call.kind).second)
      calls.push_back(&call);
  return calls;
}

// A chain of calls may be 100,000 deep, so the walk keeps its own stack.
void CallTreeWalk::walk(const Function& root,
                        const std::function<std::vector<const Call*>(const Function&)>& calls,
                        const std::function<bool(const Row&)>& visit) {
  seen.resize(root.analysis->functions.size());
  seen[root.id] = Seen::OnPath;
  for (std::vector path{std::tuple(&root, calls(root), std::size_t{0})}; !path.empty();) {
    auto& [caller, rows, next] = path.back();
    if (next == rows.size()) {
      seen[caller->id] = Seen::Listed;
      path.pop_back();
      continue;
    }
    const Call& call = *rows[next];
    const Function* callee = call.callee == NoFunction ? nullptr : &root.analysis->functions[call.callee];
    const Seen before = callee ? seen[callee->id] : Seen::Never;
    if (visit({*caller, call, callee, before, path.size(), next++, rows.size()}) && callee &&
        before == Seen::Never) {
      seen[callee->id] = Seen::OnPath;
      path.emplace_back(callee, calls(*callee), 0);
    }
  }
}

// Tarjan's algorithm, with its own stack, since a call chain may be deeper than ours.
std::vector<const Function*> reachableFrom(const Function& function) {
  llvm::SetVector<const Function*, std::vector<const Function*>> found;
  found.insert(&function);
  for (std::size_t i = 0; i < found.size(); ++i)
    for (const Call& call : callsOf(*found[i]))
      if (call.callee != NoFunction)
        found.insert(&function.analysis->functions[call.callee]);
  return found.takeVector();
}

std::vector<std::vector<FunctionId>> componentsOf(const Analysis& analysis, bool followChainCalls) {
  const std::vector<Function>& functions = analysis.functions;
  constexpr std::uint32_t Unseen = 0;
  constexpr std::uint32_t Done = std::numeric_limits<std::uint32_t>::max();
  struct Frame {
    FunctionId function;
    std::uint32_t number;
    std::size_t finishedBefore;
    std::size_t nextCall = 0;
  };
  std::vector<std::uint32_t> lowest(functions.size(), Unseen);
  std::vector<FunctionId> finished;
  std::vector<Frame> path;
  std::vector<std::vector<FunctionId>> components;
  std::uint32_t count = 0;
  const auto enter = [&](FunctionId id) { path.push_back({id, lowest[id] = ++count, finished.size()}); };
  // Starting at the entry points makes a cycle's order begin where it is entered.
  for (const bool entryPoints : {true, false}) {
    for (FunctionId root = 0; root < functions.size(); ++root) {
      if (lowest[root] == Unseen && functions[root].isEntryPoint() == entryPoints)
        enter(root);
      while (!path.empty()) {
        Frame& frame = path.back();
        const std::vector<Call>& calls = callsOf(functions[frame.function]);
        if (frame.nextCall < calls.size()) {
          const Call& call = calls[frame.nextCall];
          const bool isEdge = call.callee != NoFunction && (followChainCalls || call.kind != CallKind::Chain);
          if (isEdge && lowest[call.callee] == Unseen) {
            enter(call.callee);
            continue;
          }
          if (isEdge)
            lowest[frame.function] = std::min(lowest[frame.function], lowest[call.callee]);
          ++frame.nextCall;
          continue;
        }
        finished.push_back(frame.function);
        if (lowest[frame.function] == frame.number) {
          for (const FunctionId member :
               components.emplace_back(finished.begin() + frame.finishedBefore, finished.end()))
            lowest[member] = Done;
          finished.resize(frame.finishedBefore);
        }
        path.pop_back();
      }
    }
  }
  return components;
}

} // namespace wavelens

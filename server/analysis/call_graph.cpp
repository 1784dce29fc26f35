#include "analysis/call_graph.h"

#include "analysis/values.h"

#include <algorithm>
#include <unordered_map>

namespace wavelens {
namespace {

std::vector<Call> callsInCode(const Analysis& analysis, const Function& function) {
  const Program& program = *analysis.program;
  std::vector<Call> calls;
  for (const Departure& departure : function.values->departures) {
    if (departure.ending == Node::Ending::Return)
      continue;
    Call call{.site = program.instructions[departure.instruction].site, .instruction = departure.instruction};
    if (departure.ending == Node::Ending::Jump)
      call.kind = function.kind == FunctionKind::Function ? CallKind::Tail : CallKind::Chain;
    if (departure.callees.empty())
      calls.push_back(call);
    for (const auto& [callee, symbol] : departure.callees) {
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
std::vector<Call> callsOfCompiler(const Analysis& analysis, const Function& function,
                                  const std::unordered_map<std::string_view, FunctionId>& ids) {
  std::multimap<Range, InstructionId> instructions;
  for (const Departure& departure : function.values->departures)
    if (departure.ending != Node::Ending::Return)
      instructions.emplace(analysis.program->instructions[departure.instruction].site.range,
                           departure.instruction);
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

void findCalls(Analysis& analysis) {
  std::unordered_map<std::string_view, FunctionId> ids;
  for (FunctionId id = 0; analysis.program->compilation && id < analysis.functions.size(); ++id)
    ids.emplace(analysis.functions[id].name, id);
  for (Function& function : analysis.functions)
    function.calls =
        function.compiled ? callsOfCompiler(analysis, function, ids) : callsInCode(analysis, function);
}

// Tarjan's algorithm, with its own stack, since a call chain may be deeper than ours.
std::vector<std::vector<FunctionId>> componentsOf(const std::vector<Function>& functions,
                                                  bool followChainCalls) {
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
        const std::vector<Call>& calls = functions[frame.function].calls;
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

// A function's calls, the order in which figures are summed over them, and their tree.
#pragma once

#include "analysis/analysis.h"

#include <functional>

namespace wavelens {

struct Call {
  CallKind kind = CallKind::Call;
  /// Empty for an indirect call.
  std::string name;
  /// NoFunction for an indirect call or a callee outside the file.
  FunctionId callee = NoFunction;
  Site site;
  /// NoInstruction where there is no code.
  InstructionId instruction = NoInstruction;
  /// Bytes stored above the stack pointer for the callee to read.
  std::uint64_t outgoingBytes = 0;
};

/// "call", "tail" or "chain".
std::string_view nameOf(CallKind kind);

/// In the order of their instructions.
const std::vector<Call>& callsOf(const Function& function);
/// One call for each callee and kind of call, in the order of the code.
std::vector<const Call*> distinctCallsOf(const Function& function);

/// The function itself and all that it may call within the file, each once.
std::vector<const Function*> reachableFrom(const Function& function);

/// The strongly connected components, callees before their callers. Within one, a function comes after those
/// that a depth-first search reached through it.
std::vector<std::vector<FunctionId>> componentsOf(const Analysis& analysis, bool followChainCalls);

/// Lays calls out as a tree. A function's calls are listed once, so the tree grows in line with the graph.
struct CallTreeWalk {
  enum class Seen : std::uint8_t { Never, OnPath, Listed };
  struct Row {
    const Function& caller;
    const Call& call;
    /// Null for an indirect call or a callee outside the file.
    const Function* callee;
    Seen seen;
    /// 1 for the root's calls.
    std::size_t depth;
    /// Its place among the caller's rows, and their number.
    std::size_t index;
    std::size_t count;
  };

  /// Visits the `calls` of the root, depth first. `visit` says whether to go into a callee that was never
  /// seen.
  void walk(const Function& root, const std::function<std::vector<const Call*>(const Function&)>& calls,
            const std::function<bool(const Row&)>& visit);

  /// By FunctionId.
  std::vector<Seen> seen;
};

} // namespace wavelens

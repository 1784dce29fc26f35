// A function's stack laid out as a tree of frames.
#include "features/views/call_tree.h"

#include "analysis/function_names.h"
#include "analysis/stack.h"

#include <set>
#include <tuple>

namespace wavelens {
namespace {

using Seen = CallTreeWalk::Seen;

std::uint64_t calleeNeed(const Analysis& analysis, const Call& call) {
  return call.callee == NoFunction ? 0
                                   : stackOf(analysis.functions[call.callee]).backendStackSize.value_or(0);
}

/// One call for each callee: the deepest first, then by need, and chain calls last.
std::vector<const Call*> callsByNeed(const Function& caller) {
  const std::optional<std::size_t> deepest = stackOf(caller).deepestCall;
  const auto rank = [&](const Call* call) {
    return std::tuple(deepest && call == &callsOf(caller)[*deepest], call->kind != CallKind::Chain,
                      std::max(calleeNeed(*caller.analysis, *call), call->outgoingBytes));
  };
  std::vector<const Call*> calls;
  for (const Call& call : callsOf(caller))
    calls.push_back(&call);
  std::ranges::stable_sort(calls, std::greater{}, rank);
  std::set<std::string_view> seen;
  std::erase_if(calls, [&](const Call* call) { return !seen.insert(call->name).second; });
  return calls;
}

/// Sets the row's size and note. True if the callee's own calls go under it.
bool describe(const CallTreeWalk::Row& step, CallRow& row) {
  const Call& call = step.call;
  if (call.kind == CallKind::Chain || step.seen == Seen::OnPath) {
    row.note = call.kind == CallKind::Chain ? "chain call, not counted" : "recursion";
  } else if (call.outgoingBytes > calleeNeed(*step.caller.analysis, call)) {
    std::tie(row.frameSize, row.note) = std::pair(call.outgoingBytes, "outgoing arguments");
  } else if (!step.callee) {
    row.note = call.name.empty() ? "" : "external";
  } else if (step.seen == Seen::Listed && !callsOf(*step.callee).empty()) {
    std::tie(row.frameSize, row.note) =
        std::pair(stackOf(*step.callee).backendStackSize, "with its callees, listed above");
  } else {
    std::tie(row.frameSize, row.note) =
        std::pair(stackOf(*step.callee).frameSize, call.kind == CallKind::Tail ? "tail call" : "");
    return true;
  }
  return false;
}

} // namespace

CallTree callTreeOf(const Function& root, std::size_t mostRows) {
  CallTree tree{{{shortNameOf(root), 0, root.site, 0, stackOf(root).frameSize, true}}};
  // The latest row of each depth.
  std::vector<std::size_t> path{0};
  CallTreeWalk().walk(root, callsByNeed, [&](const CallTreeWalk::Row& step) {
    tree.isTruncated = tree.rows.size() >= mostRows;
    if (tree.isTruncated)
      return false;
    path.resize(step.depth);
    const CallRow& caller = tree.rows[path.back()];
    CallRow row{step.call.name.empty() ? "(indirect call)" : shortNameOf(*root.analysis, step.call.name),
                caller.depth + 1, step.callee ? step.callee->site : step.call.site,
                caller.offset + caller.frameSize.value_or(0)};
    row.isOnDeepestPath = caller.isOnDeepestPath && step.index == 0 && stackOf(step.caller).deepestCall;
    path.push_back(tree.rows.size());
    return describe(step, tree.rows.emplace_back(std::move(row)));
  });
  return tree;
}

Stated declaredStackOf(const Function& function) {
  // Of other functions the key may state the own frame alone, which is no limit on their callees.
  if (!function.isEntryPoint())
    return {};
  const Declared& declared = function.declared;
  Stated smallest;
  for (const Stated& stated :
       {declared.backendStackSize, declared.scratchSize.primary, declared.scratchSize.metadata})
    if (stated && (!smallest || stated.value < smallest.value))
      smallest = stated;
  return smallest;
}

} // namespace wavelens

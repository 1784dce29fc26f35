// A function's stack laid out as a tree of frames.
#include "features/views/call_tree.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace wavelens {
namespace {

class TreeBuilder {
public:
  explicit TreeBuilder(const Analysis& analysis) : analysis_(analysis) {}

  CallTree build(const Function& root, std::size_t mostRows) {
    CallTree tree;
    pending_.push_back({{root.name, 0, root.site, 0, root.stack.frameSize, true}, &root});
    while (!pending_.empty() && tree.rows.size() < mostRows) {
      Pending next = std::move(pending_.back());
      pending_.pop_back();
      if (next.function)
        expand(*next.function, next.row);
      tree.rows.push_back(std::move(next.row));
    }
    tree.isTruncated = !pending_.empty();
    return tree;
  }

private:
  struct Pending {
    CallRow row;
    /// Null where the row has no callees to show.
    const Function* function = nullptr;
  };

  const Function* calleeOf(const Call& call) const {
    return call.callee == NoFunction ? nullptr : &analysis_.functions[call.callee];
  }

  std::uint64_t calleeNeed(const Call& call) const {
    const Function* callee = calleeOf(call);
    return callee ? callee->stack.backendStackSize.value_or(0) : 0;
  }

  /// One call for each callee: the deepest first, then by need, and chain calls last.
  std::vector<const Call*> distinctCalls(const Function& caller) const {
    const Call* deepest = caller.stack.deepestCall ? &caller.calls[*caller.stack.deepestCall] : nullptr;
    const auto rank = [&](const Call* call) {
      return std::tuple(call == deepest, call->kind != CallKind::Chain,
                        std::max(calleeNeed(*call), call->outgoingBytes));
    };
    std::vector<const Call*> calls;
    calls.reserve(caller.calls.size());
    for (const Call& call : caller.calls)
      calls.push_back(&call);
    std::sort(calls.begin(), calls.end(),
              [&](auto* a, auto* b) { return std::pair(rank(b), a) < std::pair(rank(a), b); });
    std::set<std::string_view> seen;
    std::erase_if(calls, [&](const Call* call) { return !seen.insert(call->name).second; });
    return calls;
  }

  Pending rowFor(const Call& call, const CallRow& caller) const {
    const Function* callee = calleeOf(call);
    CallRow row{call.name.empty() ? "(indirect call)" : call.name, caller.depth + 1,
                callee ? callee->site : call.site, caller.offset + caller.frameSize.value_or(0)};
    if (call.kind == CallKind::Chain) {
      row.note = "chain call, not counted";
      return {row};
    }
    if (!callee) {
      row.note = call.name.empty() ? "" : "external";
    } else if (isOnPath(*callee)) {
      row.note = "recursion";
      return {row};
    } else {
      row.frameSize = callee->stack.frameSize;
      row.note = call.kind == CallKind::Tail ? "tail call" : "";
    }
    if (call.outgoingBytes > calleeNeed(call)) {
      row.frameSize = call.outgoingBytes;
      row.note = "outgoing arguments";
      return {row};
    }
    return {row, callee};
  }

  bool isOnPath(const Function& function) const {
    return std::find(path_.begin(), path_.end(), &function) != path_.end();
  }

  void expand(const Function& function, CallRow& row) {
    if (!function.calls.empty() && !expanded_.insert(&function).second) {
      row.frameSize = function.stack.backendStackSize;
      row.note = "with its callees, listed above";
      return;
    }
    path_.resize(row.depth);
    path_.push_back(&function);
    const std::vector<const Call*> calls = distinctCalls(function);
    for (std::size_t i = calls.size(); i-- > 0;) {
      pending_.push_back(rowFor(*calls[i], row));
      pending_.back().row.isOnDeepestPath = row.isOnDeepestPath && i == 0 && function.stack.deepestCall;
    }
  }

  const Analysis& analysis_;
  std::vector<Pending> pending_;
  /// From the root down to the function whose calls are being listed.
  std::vector<const Function*> path_;
  std::set<const Function*> expanded_;
};

} // namespace

CallTree callTreeOf(const Analysis& analysis, const Function& root, std::size_t mostRows) {
  return TreeBuilder(analysis).build(root, mostRows);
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

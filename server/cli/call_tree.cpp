#include "cli/call_tree.h"

#include "analysis/function_names.h"
#include "analysis/stack.h"
#include "cli/terminal.h"
#include "text/name_pattern.h"
#include "text/strings.h"

namespace wavelens::cli {
namespace {

using Seen = CallTreeWalk::Seen;

std::string describe(const Function& function) {
  const StackFigures& stack = stackOf(function);
  if (!stack.frameSize || !stack.backendStackSize)
    return harmless(shortNameOf(function)) + "  no figures";
  return concat(harmless(shortNameOf(function)), "  frame ", *stack.frameSize, ", stack ",
                stack.unbounded.empty() ? "" : "at least ", *stack.backendStackSize);
}

std::string describe(const CallTreeWalk::Row& row) {
  const Call& call = row.call;
  const std::string kind = call.kind == CallKind::Call ? "call" : concat(nameOf(call.kind), " call");
  if (!row.callee)
    return call.name.empty()
               ? concat("(indirect ", kind, ')')
               : concat(harmless(shortNameOf(*row.caller.analysis, call.name)), "  not in this file");
  std::string text = concat(describe(*row.callee), call.kind == CallKind::Call ? "" : ", " + kind);
  const std::optional<std::size_t> deepest = stackOf(row.caller).deepestCall;
  if (deepest && callsOf(row.caller)[*deepest].callee == call.callee && row.count > 1)
    text += ", deepest";
  if (row.seen == Seen::OnPath && call.kind != CallKind::Chain)
    return text + " (recursion)";
  return row.seen != Seen::Never && !callsOf(*row.callee).empty() ? text + " (see above)" : text;
}

/// A chain of calls may be 100,000 deep, so the indentation has a bound.
std::string line(std::size_t depth, const std::string& text) {
  constexpr std::size_t MostIndents = 24;
  return concat(std::string(2 * (std::min(depth, MostIndents) + 1), ' '),
                depth > MostIndents ? concat("[depth ", depth, "] ") : "", text, '\n');
}

} // namespace

std::string callTree(const Analysis& analysis, std::span<const std::string> patterns) {
  std::vector<bool> isCalled(analysis.functions.size());
  for (const Function& function : analysis.functions)
    for (const Call& call : callsOf(function))
      if (call.callee != NoFunction)
        isCalled[call.callee] = true;
  std::string text;
  CallTreeWalk tree{std::vector<Seen>(analysis.functions.size())};
  // What is left after the first round is reached only from cycles.
  for (const bool takesAll : {false, true})
    for (const Function& root : analysis.functions) {
      if (tree.seen[root.id] != Seen::Never || (isCalled[root.id] && !takesAll) ||
          !isPicked(patterns, root.name))
        continue;
      text += line(0, describe(root));
      tree.walk(root, distinctCallsOf, [&](const CallTreeWalk::Row& row) {
        text += line(row.depth, describe(row));
        return true;
      });
    }
  return text;
}

} // namespace wavelens::cli

// `report --tree`. A chain of calls may be 100,000 deep, so the walk keeps its own stack and the indentation
// has a bound.
#include "cli/call_tree.h"

#include "cli/terminal.h"
#include "text/strings.h"

#include <set>

namespace wavelens::cli {
namespace {

class TreePrinter {
public:
  explicit TreePrinter(const Analysis& analysis)
      : functions_(analysis.functions), states_(analysis.functions.size(), State::Unseen) {}

  std::string print() {
    std::vector<bool> isCalled(functions_.size());
    for (const Function& function : functions_)
      for (const Call& call : function.calls)
        if (call.callee != NoFunction)
          isCalled[call.callee] = true;
    for (FunctionId id = 0; id < functions_.size(); ++id)
      if (!isCalled[id] && states_[id] == State::Unseen)
        walk(id);
    // What is left is reached only from cycles.
    for (FunctionId id = 0; id < functions_.size(); ++id)
      if (states_[id] == State::Unseen)
        walk(id);
    return std::move(text_);
  }

private:
  enum class State : std::uint8_t { Unseen, OnPath, Listed };

  struct Visit {
    FunctionId function = NoFunction;
    std::vector<const Call*> calls;
    std::size_t next = 0;
  };

  void walk(FunctionId root) {
    line(describe(functions_[root]));
    enter(root);
    while (!path_.empty()) {
      Visit& visit = path_.back();
      if (visit.next < visit.calls.size()) {
        follow(functions_[visit.function], *visit.calls[visit.next++]);
      } else {
        states_[visit.function] = State::Listed;
        path_.pop_back();
      }
    }
  }

  void enter(FunctionId id) {
    states_[id] = State::OnPath;
    path_.push_back({id, distinctCalls(functions_[id])});
  }

  void follow(const Function& caller, const Call& call) {
    if (call.callee == NoFunction)
      return line(call.name.empty()
                      ? concat("(indirect ",
                               call.kind == CallKind::Call ? "call" : concat(nameOf(call.kind), " call"), ')')
                      : concat(harmless(call.name), "  not in this file"));
    const Function& callee = functions_[call.callee];
    const State state = states_[call.callee];
    std::string text = describe(callee);
    if (call.kind != CallKind::Call)
      text += concat(", ", nameOf(call.kind), " call");
    if (caller.stack.deepestCall && caller.calls[*caller.stack.deepestCall].callee == call.callee &&
        path_.back().calls.size() > 1)
      text += ", deepest";
    if (state == State::OnPath)
      text += call.kind == CallKind::Chain ? " (see above)" : " (recursion)";
    else if (state == State::Listed && !callee.calls.empty())
      text += " (see above)";
    line(text);
    if (state == State::Unseen)
      enter(call.callee);
  }

  static std::string describe(const Function& function) {
    const StackFigures& stack = function.stack;
    if (!stack.frameSize || !stack.backendStackSize)
      return harmless(function.name) + "  no figures";
    return concat(harmless(function.name), "  frame ", *stack.frameSize, ", stack ",
                  stack.unbounded.empty() ? "" : "at least ", *stack.backendStackSize);
  }

  void line(const std::string& text) {
    constexpr std::size_t MostIndents = 24;
    text_.append(2 * (std::min(path_.size(), MostIndents) + 1), ' ');
    if (path_.size() > MostIndents)
      text_ += concat("[depth ", path_.size(), "] ");
    text_ += text + '\n';
  }

  const std::vector<Function>& functions_;
  std::vector<State> states_;
  std::vector<Visit> path_;
  std::string text_;
};

} // namespace

std::vector<const Call*> distinctCalls(const Function& function) {
  std::vector<const Call*> calls;
  std::set<std::pair<std::string_view, CallKind>> seen;
  for (const Call& call : function.calls)
    if (seen.emplace(call.name, call.kind).second)
      calls.push_back(&call);
  return calls;
}

std::string callTree(const Analysis& analysis) { return TreePrinter(analysis).print(); }

} // namespace wavelens::cli

// The analyses' results in words, the same for messages, hovers and reports.
#include "analysis/function_names.h"
#include "analysis/stack.h"
#include "analysis/values.h"
#include "text/strings.h"

#include <algorithm>

namespace wavelens {
namespace {

constexpr std::size_t LongestShownPath = 12;

struct PacketField {
  std::int64_t offset;
  std::int64_t size;
  std::string_view name;
};

/// hsa_kernel_dispatch_packet_t.
constexpr std::array<PacketField, 13> DispatchPacket{{
    {0, 2, "header"},
    {2, 2, "setup"},
    {4, 2, "workgroup_size_x"},
    {6, 2, "workgroup_size_y"},
    {8, 2, "workgroup_size_z"},
    {12, 4, "grid_size_x"},
    {16, 4, "grid_size_y"},
    {20, 4, "grid_size_z"},
    {24, 4, "private_segment_size"},
    {28, 4, "group_segment_size"},
    {32, 8, "kernel_object"},
    {40, 8, "kernarg_address"},
    {56, 8, "completion_signal"},
}};

struct Step {
  const Function* function;
  /// The call that it makes, if any counts.
  const Call* call;
};

/// Ends at a call that closes a cycle, or whose outgoing arguments need more than its callee.
std::vector<Step> stepsOf(const Function& start, std::size_t most) {
  const Analysis& analysis = *start.analysis;
  std::vector<Step> steps;
  const auto add = [&](const Function& function, std::optional<std::size_t> call) {
    steps.push_back({&function, call ? &callsOf(function)[*call] : nullptr});
  };
  for (const Function* function = &start; steps.size() < most;) {
    add(*function, stackOf(*function).deepestCall);
    for (const auto& [id, call] : stackOf(*function).pathInCycle)
      add(analysis.functions[id], call);
    const Call* call = steps.back().call;
    if (!call || call->callee == NoFunction)
      break;
    function = &analysis.functions[call->callee];
    const bool mayRepeat =
        call->outgoingBytes > 0 && std::ranges::count(steps, function, &Step::function) > 0;
    if (mayRepeat || call->outgoingBytes > stackOf(*function).backendStackSize.value_or(0))
      break;
  }
  steps.resize(std::min(steps.size(), most));
  return steps;
}

std::string describeArgument(const Setting& argument, std::size_t index) {
  const auto textOf = [&](std::string_view key) {
    return argument.find(key) ? argument.find(key)->text : std::string();
  };
  std::string kind = textOf(".value_kind");
  if (kind.starts_with("hidden_"))
    return kind;
  const std::string name = textOf(".name").empty() ? concat("argument ", index) : textOf(".name");
  std::string type = textOf(".type_name");
  if (type.empty())
    type = kind == "by_value" || kind.empty() ? textOf(".value_type") : kind;
  return type.empty() ? name : concat(name, " (", type, ')');
}

} // namespace

std::string_view nameOf(Unbounded::Reason reason) {
  constexpr std::array<std::string_view, 6> Names{"recursion",      "indirect-call", "external-call",
                                                  "dynamic-alloca", "unread-code",   "unknown-offset"};
  return Names[static_cast<std::size_t>(reason)];
}

std::string_view nameOf(FunctionKind kind) {
  constexpr std::array<std::string_view, 4> Names{"kernel", "shader", "function", "chain"};
  return Names[static_cast<std::size_t>(kind)];
}

std::string_view nameOf(CallKind kind) {
  constexpr std::array<std::string_view, 3> Names{"call", "tail", "chain"};
  return Names[static_cast<std::size_t>(kind)];
}

std::string describeCause(const Analysis& analysis, const Unbounded& unbounded) {
  constexpr std::array<std::string_view, 6> Causes{"recursion",
                                                   "an indirect call",
                                                   "a call to a function outside this file",
                                                   "a dynamic alloca",
                                                   "code that could not be read",
                                                   "a scratch offset that is not fixed"};
  return concat(Causes[static_cast<std::size_t>(unbounded.reason)], " in ",
                shortNameOf(analysis.functions[unbounded.function]), " at ",
                analysis.program->describe(unbounded.site));
}

std::vector<const Function*> deepestPath(const Function& function, std::size_t most) {
  std::vector<const Function*> path;
  for (const Step& step : stepsOf(function, most))
    path.push_back(step.function);
  return path;
}

std::string describeDeepestPath(const Function& function) {
  if (!stackOf(function).backendStackSize)
    return {};
  const std::uint64_t total = *stackOf(function).backendStackSize;
  std::vector<Step> steps = stepsOf(function, LongestShownPath + 1);
  const bool isCut = steps.size() > LongestShownPath;
  steps.resize(std::min(steps.size(), LongestShownPath));
  std::vector<std::string> terms;
  std::uint64_t rest = total;
  for (const Step& step : steps) {
    terms.push_back(concat(shortNameOf(*step.function), ' ', stackOf(*step.function).frameSize.value_or(0)));
    rest -= std::min(rest, stackOf(*step.function).frameSize.value_or(0));
  }
  if (isCut || rest > 0)
    terms.push_back(concat(isCut ? "deeper calls " : "outgoing arguments ", rest));
  return terms.size() == 1 ? terms[0] : concat(join(terms, " + "), " = ", total);
}

std::string describeInputLoad(const Function& function, const InputLoad& load) {
  const auto isLoaded = [&](std::int64_t offset, std::int64_t size) {
    return offset < load.offset + load.size && load.offset - offset < size;
  };
  std::vector<std::string> names;
  if (load.pointer == Input::DispatchPointer) {
    for (const PacketField& field : DispatchPacket)
      if (isLoaded(field.offset, field.size))
        names.emplace_back(field.name);
    return join(names, ", ");
  }
  const Setting* arguments = function.declared.metadata ? function.declared.metadata->find(".args") : nullptr;
  for (std::size_t i = 0; arguments && i < arguments->children.size(); ++i) {
    const Setting& argument = arguments->children[i];
    const Setting* offset = argument.find(".offset");
    const Setting* size = argument.find(".size");
    if (offset && size && offset->number >= 0 && size->number && isLoaded(*offset->number, *size->number))
      names.push_back(describeArgument(argument, i));
  }
  return join(names, ", ");
}

} // namespace wavelens

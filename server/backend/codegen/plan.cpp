#include "backend/codegen/plan.h"

#include "backend/codegen/scanning.h"
#include "text/name_pattern.h"
#include "text/strings.h"

#include <bit>
#include <map>
#include <set>
#include <utility>

namespace wavelens::codegen {
namespace {

/// A lighter module compiles in less time than a keystroke takes, and stays in one piece.
constexpr std::uint64_t LightestCutModule = 1024;
/// Starting a part costs about as much as compiling this many instructions.
constexpr std::uint64_t LightestPart = 64;
constexpr std::uint64_t LightestPartOfOneRun = 1024;
constexpr std::uint64_t PartsWanted = 96;
/// Each part compiles the callees that it needs. That may add this share of the module's weight.
constexpr double MostRepeatedWork = 0.3;

std::uint64_t hashOf(std::string_view text) { return std::hash<std::string_view>()(text); }

void mix(std::uint64_t& hash, std::uint64_t value) { hash = hashOf(concat(hash, ' ', value)); }

/// Of all that is outside the functions, but for comments and blank lines.
std::uint64_t hashOfSurroundings(std::string_view text, Language language, const Outline& outline) {
  std::string surroundings;
  Offset begin = 0;
  const auto addUpTo = [&](Offset end) {
    for (const std::string_view line : linesOf(text.substr(begin, end - begin)))
      if (const std::string_view code = trimmed(line);
          !code.empty() && !code.starts_with(';') && !(language == Language::Mir && line.starts_with('#')))
        surroundings += concat(code, '\n');
  };
  for (const OutlinedFunction& function : outline.functions) {
    addUpTo(function.extent.begin);
    begin = function.extent.end;
  }
  addUpTo(text.size());
  return hashOf(surroundings);
}

/// No function needs an entry point, but what is found in a callee may depend on its callers.
std::vector<bool> unwantedFunctions(const Outline& outline, std::span<const std::string> patterns) {
  std::vector<bool> isUnwanted;
  for (const OutlinedFunction& function : outline.functions) {
    const bool isEntryPoint =
        function.facts.kind == FunctionKind::Kernel || function.facts.kind == FunctionKind::Shader;
    const bool picked = isPicked(patterns, function.facts.name);
    if (picked && !isEntryPoint)
      return std::vector<bool>(outline.functions.size());
    isUnwanted.push_back(isEntryPoint && !picked);
  }
  return isUnwanted;
}

class Planner {
public:
  Planner(const Outline& outline, bool expectsEdits, const std::vector<bool>& isUnwanted)
      : outline_(outline), expectsEdits_(expectsEdits) {
    // Assembly is read for one GPU at a time, and a run has one pipeline.
    std::map<std::tuple<std::string, std::string, std::uint32_t>, std::size_t> groupOf;
    for (FunctionIndex index = 0; index < outline.functions.size(); ++index) {
      const OutlinedFunction& function = outline.functions[index];
      if (!function.isSound || isUnwanted[index])
        continue;
      const auto [group, isNew] = groupOf.try_emplace(
          {function.facts.cpu, function.facts.features, function.entrance}, groups_.size());
      if (isNew)
        groups_.emplace_back();
      groups_[group->second].push_back(index);
      weight_ += function.weight;
    }
  }

  std::vector<Task> plan() const {
    const std::uint64_t lightest = expectsEdits_ ? LightestPart : LightestPartOfOneRun;
    if (weight_ >= LightestCutModule && !outline_.isIndivisible)
      for (std::uint64_t size = std::max(lightest, std::bit_floor(weight_ / PartsWanted)); size < weight_;
           size *= 2)
        if (std::optional<std::vector<Task>> tasks = cut(size))
          return std::move(*tasks);
    std::vector<Task> tasks;
    tasks.reserve(groups_.size());
    for (const std::vector<FunctionIndex>& group : groups_)
      tasks.push_back(taskFor(group));
    return tasks;
  }

private:
  /// Parts of about `size`. Where edits are expected, whether a part ends with a function depends on that
  /// function alone, so that the other cuts stay where they are.
  std::optional<std::vector<Task>> cut(std::uint64_t size) const {
    std::vector<Task> tasks;
    std::uint64_t work = 0;
    for (const std::vector<FunctionIndex>& group : groups_) {
      std::vector<FunctionIndex> owned;
      std::uint64_t weight = 0;
      for (const FunctionIndex index : group) {
        const OutlinedFunction& function = outline_.functions[index];
        owned.push_back(index);
        weight += function.weight;
        const bool endsPart =
            expectsEdits_ ? hashOf(function.irName) % size < function.weight : weight >= size;
        if (index != group.back() && !endsPart)
          continue;
        weight = 0;
        tasks.push_back(taskFor(std::exchange(owned, {})));
        for (const FunctionIndex compiled : tasks.back().compiled)
          work += outline_.functions[compiled].weight;
        if (static_cast<double>(work) > static_cast<double>(weight_) * (1 + MostRepeatedWork))
          return std::nullopt;
      }
    }
    return tasks;
  }

  Task taskFor(std::vector<FunctionIndex> owned) const {
    const std::uint32_t entrance = outline_.functions[owned.front()].entrance;
    std::set<FunctionIndex> compiled;
    std::vector<FunctionIndex> pending;
    const auto add = [&](FunctionIndex index) {
      const OutlinedFunction& function = outline_.functions[index];
      if (function.isSound && function.entrance == entrance && compiled.insert(index).second)
        pending.push_back(index);
    };
    std::set<FunctionIndex> called;
    const auto addWithCallers = [&](FunctionIndex first) {
      for (std::optional index = first; index && called.insert(*index).second;
           index = outline_.functions[*index].caller)
        add(*index);
    };
    std::ranges::for_each(owned, addWithCallers);
    for (FunctionIndex index = 0; outline_.isIndivisible && index < outline_.functions.size(); ++index)
      add(index);
    for (bool hasAllCallable = false; !pending.empty();) {
      const OutlinedFunction& function = outline_.functions[pending.back()];
      pending.pop_back();
      std::ranges::for_each(function.needs, add);
      if (!function.needsAllCallable || std::exchange(hasAllCallable, true))
        continue;
      for (FunctionIndex index = 0; index < outline_.functions.size(); ++index)
        if (const FunctionKind kind = outline_.functions[index].facts.kind;
            kind == FunctionKind::Function || kind == FunctionKind::Chain)
          addWithCallers(index);
    }
    return {std::move(owned), {compiled.begin(), compiled.end()}};
  }

  const Outline& outline_;
  bool expectsEdits_;
  std::vector<std::vector<FunctionIndex>> groups_;
  std::uint64_t weight_ = 0;
};

} // namespace

std::vector<PlannedPart> planParts(std::string_view text, Language language, const Outline& outline,
                                   bool expectsEdits, std::span<const std::string> patterns) {
  if (!outline.canCompile)
    return {};
  std::vector<Task> tasks = Planner(outline, expectsEdits, unwantedFunctions(outline, patterns)).plan();
  if (tasks.empty() && language == Language::Ir)
    tasks.emplace_back();
  const std::uint64_t shared = hashOfSurroundings(text, language, outline);
  const auto textOf = [&](const OutlinedFunction& function) {
    return text.substr(function.extent.begin, function.extent.size());
  };

  std::vector<PlannedPart> parts;
  for (Task& task : tasks) {
    task.withAllData = parts.empty();
    PlannedPart part{.key = shared};
    mix(part.key, task.withAllData ? 1 : 0);
    for (const FunctionIndex index : task.compiled) {
      const OutlinedFunction& function = outline.functions[index];
      mix(part.key, hashOf(textOf(function)));
      mix(part.key, hashOf(function.irName) + (std::ranges::binary_search(task.owned, index) ? 1 : 0));
      part.extents.push_back(function.extent);
      part.weight += function.weight;
      // Its code also depends on the heads of callees that are not compiled with it.
      for (const FunctionIndex needed : function.needs)
        if (!std::ranges::binary_search(task.compiled, needed))
          mix(part.key, hashOf(textOf(outline.functions[needed])));
    }
    part.task = std::move(task);
    parts.push_back(std::move(part));
  }
  return parts;
}

} // namespace wavelens::codegen

#include "cli/diff.h"

#include "cli/builds.h"
#include "cli/table.h"
#include "engine/engine.h"
#include "text/demangle.h"
#include "text/markdown.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <iostream>

namespace wavelens::cli {
namespace {

/// Either may be null.
struct Pair {
  const BuiltFunction* before = nullptr;
  const BuiltFunction* after = nullptr;

  const BuiltFunction& either() const { return after ? *after : *before; }
};

/// By file, GPU and name, in their order where those repeat. What is left pairs up by less, where that leaves
/// no doubt: a file may have moved, or the two builds may be for different GPUs.
std::vector<Pair> pairsOf(const Build& before, const Build& after) {
  std::vector<Pair> pairs, open;
  for (const BuiltFunction& function : before.functions)
    open.push_back({&function, nullptr});
  for (const BuiltFunction& function : after.functions)
    open.push_back({nullptr, &function});
  for (const auto& [byFile, byGpu] : {std::pair(true, true), {false, true}, {true, false}, {false, false}}) {
    std::map<std::array<std::string_view, 3>, std::array<std::vector<Pair>, 2>> groups;
    for (const Pair& single : std::exchange(open, {})) {
      const BuiltFunction& function = single.either();
      groups[{function.symbol, byFile ? function.file : std::string_view(),
              byGpu ? function.gpu : std::string_view()}][single.after ? 1 : 0]
          .push_back(single);
    }
    for (const auto& [key, sides] : groups) {
      const std::size_t count = (byFile && byGpu) || (sides[0].size() == 1 && sides[1].size() == 1)
                                    ? std::min(sides[0].size(), sides[1].size())
                                    : 0;
      for (std::size_t i = 0; i < count; ++i)
        pairs.push_back({sides[0][i].before, sides[1][i].after});
      for (const std::vector<Pair>& side : sides)
        llvm::append_range(open, std::span(side).subspan(count));
    }
  }
  llvm::append_range(pairs, open);
  return pairs;
}

enum class Change : std::uint8_t { None, Better, Worse };

/// A figure that is no longer known, or no longer exact, may hide anything.
Change changeOf(const Pair& pair, std::size_t index) {
  const ComparedFigure& figure = ComparedFigures[index];
  if (!pair.after)
    return Change::None;
  const std::optional<Amount>& now = pair.after->figures[index];
  if (!pair.before)
    return figure.name == "warnings" && now && now->value > 0 ? Change::Worse : Change::None;
  const std::optional<Amount>& was = pair.before->figures[index];
  if (!was || was == now || (!now && figure.name == "cycles"))
    return Change::None;
  if (!now || (now->isOpen && !was->isOpen))
    return Change::Worse;
  return now->value != was->value && (now->value > was->value) != figure.moreIsBetter ? Change::Worse
                                                                                      : Change::Better;
}

bool fails(const Pair& pair, std::size_t index, const Invocation& invocation) {
  if (changeOf(pair, index) != Change::Worse ||
      !(llvm::is_contained(invocation.failOn, ComparedFigures[index].name) ||
        llvm::is_contained(invocation.failOn, "any")))
    return false;
  const std::optional<Amount> was = pair.before ? pair.before->figures[index] : std::nullopt;
  const std::optional<Amount>& now = pair.after->figures[index];
  return !was || !now || was->isOpen != now->isOpen ||
         100 * (std::max(was->value, now->value) - std::min(was->value, now->value)) >
             invocation.tolerance * was->value;
}

class Comparison {
public:
  Comparison(const Build& before, const Build& after, const Invocation& invocation)
      : pairs_(pairsOf(before, after)), invocation_(invocation),
        isMarkdown_(invocation.format == Format::Markdown) {
    const std::size_t all = pairs_.size();
    std::erase_if(
        pairs_, [](const Pair& pair) { return pair.before && pair.after && worstOf(pair) == Change::None; });
    unchanged_ = all - pairs_.size();
    std::ranges::stable_sort(pairs_, {}, [](const Pair& pair) { return -static_cast<int>(worstOf(pair)); });
    std::set<std::string_view> files, gpus;
    for (const BuiltFunction& function : after.functions) {
      files.insert(function.file);
      gpus.insert(function.gpu);
    }
    namesFiles_ = files.size() > 1;
    namesGpus_ = gpus.size() > 1;
  }

  std::string text() const {
    // A pull request's comment has a limit on its length.
    const std::size_t shown = isMarkdown_ ? std::min<std::size_t>(pairs_.size(), 200) : pairs_.size();
    std::vector<std::size_t> columns;
    for (const std::size_t index : llvm::seq(ComparedFigures.size()))
      if (std::ranges::any_of(pairs_, [&](const Pair& pair) {
            return changeOf(pair, index) != Change::None ||
                   (!(pair.before && pair.after) &&
                    pair.either().figures[index].value_or(Amount{}).value > 0);
          }))
        columns.push_back(index);
    std::vector<Row> rows{{"function", "change"}};
    for (const std::size_t index : columns)
      rows[0].emplace_back(ComparedFigures[index].heading);
    for (const Pair& pair : std::span(pairs_).first(shown)) {
      rows.push_back({nameOf(pair), verdictOf(pair)});
      for (const std::size_t index : columns)
        rows.back().push_back(cellOf(pair, index));
    }
    const bool hasCycles =
        std::ranges::any_of(columns, [](std::size_t i) { return ComparedFigures[i].name == "cycles"; });
    return concat(pairs_.empty() ? ""
                  : isMarkdown_  ? markdown::table(rows) + '\n'
                                 : table(rows, {invocation_.colour}) + '\n',
                  summary(), shown < pairs_.size() ? concat(" The table has the first ", shown, '.') : "",
                  hasCycles ? " Cycles are estimates, for one trip of each outermost loop." : "", '\n');
  }

  /// The figures that fail the comparison.
  std::vector<std::string> failures() const {
    std::vector<std::string> names;
    for (const std::size_t index : llvm::seq(ComparedFigures.size()))
      if (const auto count = std::ranges::count_if(
              pairs_, [&](const Pair& pair) { return fails(pair, index, invocation_); }))
        names.push_back(concat(ComparedFigures[index].name, " in ", counted(count, "function")));
    return names;
  }

private:
  static Change worstOf(const Pair& pair) {
    Change worst = Change::None;
    for (const std::size_t index : llvm::seq(ComparedFigures.size()))
      worst = std::max(worst, changeOf(pair, index));
    return worst;
  }

  static std::string verdictOf(const Pair& pair) {
    const bool gains = llvm::any_of(llvm::seq(ComparedFigures.size()),
                                    [&](std::size_t i) { return changeOf(pair, i) == Change::Better; });
    return !pair.before                      ? "new"
           : !pair.after                     ? "gone"
           : worstOf(pair) == Change::Better ? "better"
           : gains                           ? "mixed"
                                             : "worse";
  }

  std::string nameOf(const Pair& pair) const {
    const BuiltFunction& function = pair.either();
    const std::string name =
        harmless(concat(namesFiles_ ? function.file + ": " : "", shortName(function.symbol),
                        namesGpus_ ? concat(" (", function.gpu, ')') : ""));
    return isMarkdown_ ? markdown::code(name) : name;
  }

  std::string cellOf(const Pair& pair, std::size_t index) const {
    const auto shown = [&](const BuiltFunction& function) {
      const std::optional<Amount>& amount = function.figures[index];
      return amount ? concat(!amount->isOpen                       ? ""
                             : ComparedFigures[index].moreIsBetter ? "≤"
                                                                   : "≥",
                             amount->value)
                    : "?";
    };
    const Change change = changeOf(pair, index);
    if (!pair.before || change == Change::None)
      return pair.either().figures[index] ? shown(pair.either()) : "-";
    const std::string cell = concat(shown(*pair.before), " → ", shown(*pair.after));
    return change != Change::Worse ? cell : isMarkdown_ ? concat("**", cell, "**") : "! " + cell;
  }

  std::string summary() const {
    std::vector<std::string> parts;
    for (const std::string_view verdict : {"worse", "mixed", "better", "new", "gone"})
      if (const auto count = std::ranges::count(pairs_, verdict, verdictOf))
        parts.push_back(concat(count, ' ', verdict));
    parts.push_back(concat(unchanged_, " unchanged"));
    return concat("Functions: ", join(parts, ", "), '.');
  }

  /// Those that differ, the worse ones first.
  std::vector<Pair> pairs_;
  const Invocation& invocation_;
  bool isMarkdown_;
  std::size_t unchanged_ = 0;
  bool namesFiles_ = false;
  bool namesGpus_ = false;
};

} // namespace

ExitStatus runDiff(const Invocation& invocation) {
  Engine engine;
  const std::array builds{readBuild(invocation.paths[0], invocation, engine),
                          readBuild(invocation.paths[1], invocation, engine)};
  bool hasTrouble = false;
  for (const Build& build : builds)
    for (const Trouble& trouble : build.troubles) {
      std::cerr << harmless(concat("wavelens: ", trouble.path, ": ", trouble.message)) << '\n';
      hasTrouble = true;
    }
  if (builds[0].functions.empty() || builds[1].functions.empty())
    return ExitStatus::Trouble;
  const Comparison comparison(builds[0], builds[1], invocation);
  std::cout << comparison.text()
            << (hasTrouble ? "Some files could not be read in full, so this may be incomplete.\n" : "")
            << std::flush;
  const std::vector<std::string> failures = comparison.failures();
  if (!failures.empty())
    std::cerr << "wavelens: worse than before: " << listed(failures) << '\n';
  return hasTrouble || !std::cout ? ExitStatus::Trouble
         : failures.empty()       ? ExitStatus::Clean
                                  : ExitStatus::Findings;
}

} // namespace wavelens::cli

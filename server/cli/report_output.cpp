// `report` for people: a table of functions, then what explains each one's figures, then the diagnostics.
#include "analysis/function_names.h"
#include "analysis/launch_faults.h"
#include "analysis/placement.h"
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "cli/call_tree.h"
#include "cli/loop_report.h"
#include "cli/output.h"
#include "cli/spill_report.h"
#include "cli/table.h"
#include "target/arguments.h"
#include "text/demangle.h"
#include "text/strings.h"
#include "workgroup/cost_words.h"
#include "workgroup/figures.h"
#include "workgroup/words.h"

namespace wavelens::cli {
namespace {

template <typename Number>
std::string cell(const std::optional<Number>& value, bool isLowerBound = false) {
  return value ? concat(isLowerBound ? ">=" : "", *value) : "-";
}

Row rowOf(const Analysis& analysis, const Function& function) {
  const StackFigures& stack = stackOf(function);
  const RegisterCounts& counts = countsOf(function);
  const LdsFigures lds = ldsFiguresOf(function);
  const bool isOpen = !stack.unbounded.empty();
  return {harmless(shortNameOf(function)),
          std::string(nameOf(function.kind)),
          cell(stack.frameSize, stack.frameIsLowerBound),
          cell(stack.backendStackSize, isOpen),
          cell(stack.scratchSize, isOpen),
          cell(scratchPerWave(function), isOpen),
          cell(counts.vgprs, counts.isLowerBound),
          cell(analysis.gpu->hasAgprs ? counts.agprs : std::nullopt, counts.isLowerBound),
          cell(counts.sgprs, counts.isLowerBound),
          cell(lds.total() > 0 ? lds.total() : lds.declared,
               lds.isOpen || (function.compiled && stack.has(Unbounded::Reason::UnreadCode))),
          occupancyOf(function) ? concat(occupancyOf(function)->isUpperBound ? "<=" : "",
                                         occupancyOf(function)->waves, '/', occupancyOf(function)->mostWaves)
                                : "-"};
}

std::string frameParts(const Function& function) {
  constexpr std::size_t MostParts = 12;
  if (!function.compiled || function.compiled->frameParts.empty())
    return stackOf(function).padding > 0 ? concat(stackOf(function).padding, " of its bytes are padding")
                                         : "";
  std::vector<std::string> parts;
  for (const FramePart& part : function.compiled->frameParts) {
    if (parts.size() == MostParts) {
      parts.push_back(concat(function.compiled->frameParts.size() - MostParts, " more"));
      break;
    }
    parts.push_back(
        concat(part.size, ' ', nameOf(part.kind), part.name.empty() ? "" : " (" + part.name + ")"));
  }
  return join(parts, " + ");
}

std::string whyUnbounded(const Program& program, const Function& function) {
  std::vector<std::string> reasons;
  reasons.reserve(stackOf(function).unbounded.size());
  for (const Unbounded& cause : stackOf(function).unbounded)
    reasons.push_back(concat(nameOf(cause.reason), " at ", program.describe(cause.site)));
  return join(reasons, ", ");
}

std::string declaredSizes(const Declared& declared) {
  std::vector<std::string> sizes;
  for (const Stated& stated : {declared.frameSize, declared.backendStackSize, declared.scratchSize.primary,
                               declared.scratchSize.metadata, declared.dynamicStack.primary})
    if (stated && stated.width == 0)
      sizes.push_back(concat(stated.setting->key, ' ', stated.value));
    else if (stated && stated.setting == declared.scratchSize.primary.setting)
      sizes.push_back(concat("scratch ", stated.value));
  return join(sizes, ", ");
}

std::string llvmFigures(const Function& function) {
  std::vector<std::string> figures;
  if (stackOf(function).llvmStackSize)
    figures.push_back(
        concat("stack ", *stackOf(function).llvmStackSize, " (", stackOf(function).llvmReason, ')'));
  const RegisterCounts& counts = countsOf(function);
  for (const auto& [count, noun] : {std::pair(counts.llvmVgprs, "VGPR"), std::pair(counts.llvmAgprs, "AGPR"),
                                    std::pair(counts.llvmSgprs, "SGPR")})
    if (count)
      figures.push_back(counted(*count, noun));
  return join(figures, ", ");
}

std::string placement(const Placement& placement) {
  constexpr std::uint8_t SrsrcWords = 4;
  std::vector<std::string> places;
  if (placement.srsrc)
    places.push_back("SRSRC in " + nameOf(RegRange{*placement.srsrc, SrsrcWords}));
  if (placement.gitPointer)
    places.push_back("GIT pointer in " + nameOf(*placement.gitPointer));
  if (placement.waveOffset)
    places.push_back("wave offset in " + nameOf(*placement.waveOffset));
  places.insert(places.end(), placement.notes.begin(), placement.notes.end());
  return join(places, "; ");
}

std::string launch(const Function& function) {
  const workgroup::Findings* findings = workgroup::findingsOf(function);
  if (!findings)
    return {};
  return concat("a workgroup of ", workgroup::describeSize(findings->launch), " in ",
                counted(findings->waves, "wave"),
                findings->launch.isGuess ? ", a guess; --workgroup-size states it" : "");
}

std::string ldsUse(const LdsFigures& lds) {
  std::vector<std::string> parts;
  if (lds.accesses > 0)
    parts.push_back(
        concat(lds.decided, " of ", lds.accesses, lds.accesses == 1 ? " access" : " accesses", " decided"));
  if (lds.needed > 0)
    parts.push_back(concat("the code needs at least ", counted(lds.needed, "byte")));
  if (lds.added > 0U)
    parts.push_back(concat(lds.declared.value_or(0), " declared and ", *lds.added, " added at launch"));
  if (lds.isOpen)
    parts.push_back(concat(lds.declared.value_or(0), " declared; --dynamic-lds states what the launch adds"));
  return join(parts, "; ");
}

/// The first few that differ, with the best remedy of each.
void addWastefulAccesses(const Function& function,
                         std::vector<std::pair<std::string_view, std::string>>& entries) {
  constexpr std::size_t MostShown = 4;
  const Program& program = function.program();
  std::vector<std::pair<std::string, std::vector<InstructionId>>> kinds;
  for (InstructionId id = function.first; id < function.end; ++id) {
    const std::string waste = workgroup::describeWaste(function, id);
    if (waste.empty())
      continue;
    const std::string words = concat(program.instructions[id].info().mnemonic, ": ", waste);
    auto kind = std::ranges::find(kinds, words, [](const auto& one) { return one.first; });
    (kind == kinds.end() ? kinds.emplace_back(words, 0) : *kind).second.push_back(id);
  }
  for (const auto& [words, ids] : std::span(kinds).first(std::min(kinds.size(), MostShown))) {
    const std::vector<workgroup::Remedy> remedies = workgroup::remediesFor(function, ids.front());
    entries.emplace_back("access      ",
                         concat(words, ", on ", program.describe(program.instructions[ids.front()].site),
                                ids.size() > 1 ? concat(" and ", ids.size() - 1, " more") : "",
                                remedies.empty() ? "" : "; " + describe(program, remedies.front())));
  }
  if (kinds.size() > MostShown)
    entries.emplace_back("access      ",
                         concat(kinds.size() - MostShown, " more kinds; --format=json has all"));
}

std::string details(const Analysis& analysis, const Function& function, bool withFullName) {
  const bool isShortened = withFullName && shortNameOf(function) != function.name;
  std::vector<std::pair<std::string_view, std::string>> entries{
      {"full name   ", isShortened ? demangled(function.name) : ""},
      {"symbol      ", isShortened ? function.name : ""},
      {"deepest path", stackOf(function).deepestCall ? describeDeepestPath(function) : ""},
      {"at least    ", whyUnbounded(*analysis.program, function)},
      {"frame       ", frameParts(function)},
      {function.compiled ? "LLVM writes " : "declared    ",
       stackOf(function).backendStackSize.value_or(0) > 0 ? declaredSizes(function.declared) : ""},
      {"LLVM 22 says", llvmFigures(function)},
      {"registers   ", function.isEntryPoint() ? placement(placementOf(function)) : ""},
      {"launch      ", launch(function)},
      {"LDS         ", ldsUse(ldsFiguresOf(function))},
      {"occupancy   ", occupancyOf(function) ? occupancyOf(function)->nextStep : ""},
      {"occupancy   ",
       whyNoLaunch(function) ? "none, since it cannot launch: " + whyNoLaunch(function)->message : ""}};
  addWastefulAccesses(function, entries);
  std::ranges::move(spillLines(function), std::back_inserter(entries));
  std::string text;
  for (const auto& [label, value] : entries)
    if (!value.empty())
      text += concat("    ", label, "  ", harmless(value), '\n');
  return text;
}

class ReportOutput final : public Output {
public:
  explicit ReportOutput(const Invocation& invocation)
      : paint_{invocation.colour}, withTree_(invocation.tree), withLoops_(invocation.loops),
        withFullNames_(invocation.fullNames), diagnostics_(diagnosticsOutput(invocation)) {}

  std::string piece(const Checked& checked) const override {
    std::string diagnostics = diagnostics_->piece(checked);
    const Analysis& analysis = checked.snapshot.analysis;
    if (!analysis.gpu)
      return diagnostics;
    const Target& target = analysis.target;
    return concat(paint_(Style::Bold, harmless(checked.path)), ": ", target.cpu, " (",
                  target.guessed ? "guessed" : "from " + target.origin, "), ", harmless(target.triple),
                  target.features.empty() ? "" : ", ", target.features,
                  analysis.program->compilation
                      ? concat(", compiled at ", optimisationLevelOf(checked.snapshot.options))
                      : "",
                  "\n\n", analysis.functions.empty() ? "  no functions\n" : figures(checked),
                  diagnostics.empty() ? "" : "\n", diagnostics);
  }

  std::string_view separator() const override { return "\n"; }

private:
  std::string figures(const Checked& checked) const {
    const Analysis& analysis = checked.snapshot.analysis;
    std::vector<Row> rows{{"function", "kind", "frame", "stack", "scratch", "per wave", "VGPRs", "AGPRs",
                           "SGPRs", "LDS", "occupancy"}};
    for (const Function& function : checked.functions())
      rows.push_back(rowOf(analysis, function));
    std::string text = table(rows, paint_);
    text +=
        paint_(Style::Faint, "  frame, stack and scratch are bytes per lane; occupancy is waves per SIMD") +
        '\n';
    for (const Function& function : checked.functions())
      if (const std::string lines = details(analysis, function, withFullNames_); !lines.empty())
        text += concat("\n  ", paint_(Style::Bold, harmless(shortNameOf(function))), '\n', lines);
    if (const Function* deepest = deepestInPipeline(analysis);
        analysis.target.abi() == Abi::Pal && deepest && stackOf(*deepest).backendStackSize > 0)
      text += concat("\n  The pipeline needs ", pipelineStackIsLowerBound(analysis) ? "at least " : "",
                     counted(*stackOf(*deepest).backendStackSize, "byte"), " of stack, for ",
                     harmless(shortNameOf(*deepest)), ".\n");
    if (withLoops_)
      text += loopReport(checked, paint_);
    if (withTree_)
      text += concat("\n  ", paint_(Style::Bold, "call tree"), '\n',
                     callTree(analysis, checked.snapshot.options.functionPatterns));
    return text;
  }

  Painter paint_;
  bool withTree_;
  bool withLoops_;
  bool withFullNames_;
  std::unique_ptr<Output> diagnostics_;
};

} // namespace

std::unique_ptr<Output> reportOutput(const Invocation& invocation) {
  return std::make_unique<ReportOutput>(invocation);
}

} // namespace wavelens::cli

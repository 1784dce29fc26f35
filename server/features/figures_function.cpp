// The hover on a function.
#include "features/figures_cycles.h"
#include "features/figures_hover.h"

#include "analysis/function_names.h"
#include "analysis/launch_faults.h"
#include "analysis/liveness.h"
#include "analysis/placement.h"
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "analysis/values.h"
#include "features/figures_text.h"
#include "features/hover_source.h"
#include "target/arguments.h"
#include "text/markdown.h"
#include "text/strings.h"
#include "workgroup/figures.h"

#include <algorithm>

namespace wavelens {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t MostListed = 10;
/// Liveness is worked out for the hover, which must not keep an editor waiting.
constexpr InstructionId LargestForLiveness = 30'000;

std::string ldsText(const LdsFigures& lds) {
  if (lds.total() == 0)
    return "what the launch adds, which is not known";
  const std::string total = concat("**", lds.isOpen ? "at least " : "", counted(lds.total(), "byte"), "**");
  const std::uint64_t declared = lds.declared.value_or(0);
  return declared == lds.total() ? total : concat(total, ", of which ", declared, " are declared");
}

std::string heading(const Snapshot& snapshot, const Function& function) {
  constexpr std::array<std::string_view, 7> Stages{"compute", "pixel",  "vertex", "geometry",
                                                   "hull",    "export", "local"};
  const bool hasStage =
      function.kind == FunctionKind::Shader && (function.declared.statesStage || function.compiled);
  return concat(markdown::code(shortNameOf(function)), " · ",
                hasStage ? concat(Stages[static_cast<std::size_t>(function.stage)], ' ') : "",
                nameOf(function.kind), function.kind == FunctionKind::Chain ? " function" : "", " · ",
                function.gpu->name, snapshot.analysis.target.guessed ? " (a guess)" : "", ", wave",
                function.waveSize,
                function.compiled ? " · compiled at " + optimisationLevelOf(snapshot.options) : "", "\n\n");
}

std::string stackSection(const Analysis& analysis, const Function& function) {
  const StackFigures& stack = stackOf(function);
  if (!stack.backendStackSize)
    return "It did not compile, so it has no figures.\n\n";
  std::string text =
      concat("- Stack with callees (`.backend_stack_size`): ", stackAmount(function, *stack.backendStackSize),
             " per lane\n");
  if (const Stated& stated = function.declared.backendStackSize;
      function.compiled && stated && stated.value < stack.backendStackSize)
    text += concat("  - LLVM 22 writes ", stated.value,
                   " for this key in the metadata, which is only the own frame\n");
  text +=
      concat("- Own frame: **", stack.frameIsLowerBound ? "at least " : "", counted(*stack.frameSize, "byte"),
             "**", stack.padding > 0 ? concat(", ", stack.padding, " of them padding") : "", ", ",
             frameSource(analysis, function), '\n');
  if (stack.scratchSize)
    text += concat("- Scratch: ", stackAmount(function, *stack.scratchSize), " per lane, ",
                   *scratchPerWave(function), " per wave\n");
  const bool isPipeline = analysis.target.abi() == Abi::Pal && function.kind != FunctionKind::Function;
  const Function* deepest = isPipeline ? deepestInPipeline(analysis) : nullptr;
  if (deepest && stackOf(*deepest).backendStackSize > stack.backendStackSize)
    text += concat("- The pipeline needs **", counted(*stackOf(*deepest).backendStackSize, "byte"),
                   "**, for ", markdown::code(shortNameOf(*deepest)), '\n');
  text += '\n' + stackReasons(analysis, function);
  std::vector<std::string> chained;
  for (const Call& call : callsOf(function))
    if (call.kind == CallKind::Chain && chained.size() < MostListed)
      chained.push_back(call.name.empty() ? "an unknown function"
                                          : markdown::code(shortNameOf(analysis, call.name)));
  if (!chained.empty())
    text += concat("Chains to ", listed(chained), ", which reuse", chained.size() == 1 ? "s" : "",
                   " this frame.\n\n");
  return text;
}

std::string frameTable(const Function& function) {
  if (!function.compiled || function.compiled->frameParts.empty())
    return {};
  constexpr std::array<std::string_view, 4> Kinds{"local", "spill", "saved register", "padding"};
  std::vector<FramePart> parts = function.compiled->frameParts;
  std::ranges::stable_sort(parts, std::greater{}, &FramePart::size);
  Rows rows{{"In the frame", "Bytes"}};
  std::uint64_t rest = 0;
  for (const FramePart& part : parts) {
    if (rows.size() > MostListed)
      rest += part.size;
    else
      rows.push_back(
          {concat(Kinds[static_cast<std::size_t>(part.kind)], ' ',
                  part.kind == FramePart::Kind::Local && !part.name.empty() ? markdown::code(part.name)
                                                                            : markdown::text(part.name)),
           std::to_string(part.size)});
  }
  if (rest > 0)
    rows.push_back({concat(parts.size() - MostListed, " smaller parts"), std::to_string(rest)});
  return markdown::table(rows) + '\n';
}

std::string placementSection(const Function& function) {
  const Placement& placement = placementOf(function);
  std::vector<std::string> places;
  if (placement.srsrc)
    places.push_back(concat("SRSRC in `", nameOf(RegRange{*placement.srsrc, 4}), '`'));
  if (placement.gitPointer)
    places.push_back(concat("GIT pointer in `", nameOf(*placement.gitPointer), '`'));
  if (placement.waveOffset)
    places.push_back(concat("wave offset in `", nameOf(*placement.waveOffset), '`'));
  std::string text = places.empty() ? "" : concat("- Placement: ", join(places, ", "), '\n');
  for (const std::string& note : placement.notes)
    text += concat(places.empty() ? "- " : "  - ", markdown::text(note), '\n');
  return text;
}

std::string registerSection(const Function& function) {
  if (!countsOf(function).vgprs)
    return {};
  const bool hasAgprs = countsOf(function).agprs > 0U;
  std::string text = concat("- Registers: ", registerAmount(function, RegisterFile::Vgprs), ", ",
                            hasAgprs ? registerAmount(function, RegisterFile::Agprs) + ", " : "",
                            registerAmount(function, RegisterFile::Sgprs), '\n');
  if (function.end - function.first <= LargestForLiveness && !graphOf(function).blocks.empty()) {
    const LiveCounts peak = livenessOf(function).peak;
    const RegisterCounts& counts = countsOf(function);
    const bool exceedsCounts =
        peak.vgprs > counts.vgprs || peak.agprs > counts.agprs || peak.sgprs > counts.sgprs;
    text +=
        concat("- Most live at once: ", counted(peak.vgprs, "VGPR"), ", ",
               hasAgprs ? counted(peak.agprs, "AGPR") + ", " : "", counted(peak.sgprs, "SGPR"),
               exceedsCounts
                   ? ". That includes registers that it only reads or passes on, which the counts leave out"
                   : "",
               '\n');
  }
  if (const LdsFigures lds = ldsFiguresOf(function); lds.total() > 0 || lds.isOpen)
    text += concat("- LDS: ", ldsText(lds), '\n');
  if (occupancyOf(function))
    text += concat("- Occupancy: ", occupancyText(*occupancyOf(function)), '\n');
  else if (const LaunchFault* fault = whyNoLaunch(function))
    text += concat("- Occupancy: none, since it cannot launch: ", markdown::text(fault->message), '\n');
  return text;
}

std::string entryTable(const Function& function) {
  if (entryStateOf(function).registers.empty())
    return {};
  Rows rows{{"On entry", "Holds"}};
  for (const EntryRegister& entry : entryStateOf(function).registers)
    rows.push_back({markdown::code(nameOf(entry.registers)),
                    concat(markdown::text(entry.name), entry.isCertain ? "" : " (by the declared counts)")});
  return markdown::table(rows);
}

} // namespace

std::string functionFigures(const Snapshot& snapshot, std::string_view name) {
  const Analysis& analysis = snapshot.analysis;
  const auto function = std::ranges::find(analysis.functions, name, &Function::name);
  if (function == analysis.functions.end())
    return {};
  return concat(heading(snapshot, *function), stackSection(analysis, *function), frameTable(*function),
                placementSection(*function), registerSection(*function), hover::spillFigures(*function), '\n',
                loopTable(*function), entryTable(*function));
}

} // namespace wavelens

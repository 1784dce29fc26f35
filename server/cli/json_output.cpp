// The JSON that scripts rely on; docs/command-line.md describes each field.
#include "analysis/function_names.h"
#include "analysis/launch_faults.h"
#include "analysis/placement.h"
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "cli/call_tree.h"
#include "cli/json_report.h"
#include "cli/output.h"
#include "cli/spill_report.h"
#include "cycles/words.h"
#include "target/arguments.h"
#include "text/demangle.h"
#include "workgroup/figures.h"
#include "workgroup/memory_costs.h"

namespace wavelens::cli {
namespace {

template <typename Number>
Json orNull(const std::optional<Number>& value) {
  return value ? Json(*value) : Json();
}

Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json registerNumber(std::optional<Reg> reg) { return reg ? Json(numberOf(*reg)) : Json(); }

template <typename Items, typename Convert>
Json listOf(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items)
    list.push_back(convert(item));
  return list;
}

Json targetOf(const Analysis& analysis) {
  const Target target = analysis.gpu ? analysis.target : Target{};
  return {{"triple", orNull(target.triple)},
          {"cpu", orNull(target.cpu)},
          {"features", analysis.gpu ? Json(target.features) : Json()},
          {"waveSize", analysis.gpu ? Json(analysis.gpu->waveSize) : Json()},
          {"origin", orNull(target.origin)}};
}

Json diagnosticOf(const Checked& checked, const Diagnostic& diagnostic) {
  const Position begin = checked.place(CheckedFile, diagnostic.range.begin);
  const Position end = checked.place(CheckedFile, diagnostic.range.end);
  const auto relatedOf = [&](const Related& related) -> Json {
    const auto& [file, range] = related.location;
    const std::optional<SourceLocation>& source = related.source;
    const Position place = source ? Position{source->line, source->column} : checked.place(file, range.begin);
    return {{"path", source ? checked.shownPath(source->path) : checked.pathOf(file)},
            {"line", place.line},
            {"column", place.column},
            {"message", related.message}};
  };
  return {{"code", diagnostic.code},
          {"severity", nameOf(diagnostic.severity)},
          {"message", diagnostic.message},
          {"function", diagnostic.function
                           ? Json(checked.snapshot.analysis.functions[*diagnostic.function].name)
                           : Json()},
          {"line", begin.line},
          {"column", begin.column},
          {"endLine", end.line},
          {"endColumn", end.column},
          {"related", listOf(diagnostic.related, relatedOf)},
          {"fix",
           diagnostic.fixes.empty() || !checked.canBeFixed ? Json() : Json(diagnostic.fixes.front().title)}};
}

Json framePartsOf(const Function& function) {
  if (!function.compiled || !function.compiled->frameSize)
    return nullptr;
  return listOf(function.compiled->frameParts, [](const FramePart& part) -> Json {
    return {{"kind", nameOf(part.kind)}, {"name", orNull(part.name)}, {"size", part.size}};
  });
}

Json llvmFiguresOf(const Function& function) {
  const RegisterCounts& counts = countsOf(function);
  if (!stackOf(function).llvmStackSize && !counts.llvmVgprs && !counts.llvmAgprs && !counts.llvmSgprs)
    return nullptr;
  return {{"stackSize", orNull(stackOf(function).llvmStackSize)},
          {"reason", orNull(stackOf(function).llvmReason)},
          {"vgprs", orNull(counts.llvmVgprs)},
          {"agprs", orNull(counts.llvmAgprs)},
          {"sgprs", orNull(counts.llvmSgprs)}};
}

Json occupancyLimitOf(const Function& function) {
  constexpr std::string_view Names[] = {"hardware", "vgprs", "sgprs", "lds", "workgroup-size", "attribute"};
  return occupancyOf(function) ? Json(Names[static_cast<int>(occupancyOf(function)->limit)]) : Json();
}

Json reasonsOf(const StackFigures& stack) {
  Json reasons = Json::array();
  // An array in scratch is no sign that the code needs more than it declares, so scripts do not get that one.
  for (const Unbounded& cause : stack.unbounded)
    if (cause.reason != Unbounded::Reason::UnknownOffset)
      reasons.push_back(nameOf(cause.reason));
  return reasons;
}

std::uint32_t lineOf(const Checked& checked, Site site) {
  return checked.snapshot.file->lineOf(checked.snapshot.program().anchor(site).begin) + 1;
}

Json launchOf(const workgroup::Launch& launch) {
  return {
      {"workgroupSize", launch.size}, {"isGuess", launch.isGuess}, {"dynamicLds", orNull(launch.dynamicLds)}};
}

Json globalAccessesOf(const Checked& checked, const Function& function) {
  const workgroup::Findings* findings = workgroup::globalPatternsOf(function);
  if (!findings)
    return Json::array();
  return listOf(findings->globalAccesses, [&](const auto& entry) -> Json {
    const std::optional<workgroup::LineUse> use = workgroup::lineUseOf(function, entry.first);
    return {{"line", lineOf(checked, function.program().instructions[entry.first].site)},
            {"cacheLines", use ? Json(use->lines) : Json()},
            {"fewestCacheLines", use ? Json(use->fewest) : Json()}};
  });
}

Json ldsAccessesOf(const Checked& checked, const Function& function, const workgroup::Findings& findings) {
  return listOf(findings.ldsAccesses, [&](const auto& entry) -> Json {
    const std::optional<workgroup::BankUse> use = workgroup::bankUseOf(function, entry.first);
    return {{"line", lineOf(checked, checked.snapshot.program().instructions[entry.first].site)},
            {"decided", entry.second.isDecided},
            {"dependsOnInput", !entry.second.isDecided && entry.second.dependsOnInput},
            {"conflictWays", use ? Json(use->ways) : Json()},
            {"conflictIsAssumed", use && use->rule.isAssumed()},
            {"isMisaligned", use && use->missedAlignment}};
  });
}

double toThousandths(double share) { return static_cast<double>(cycles::rounded(1000 * share)) / 1000; }

Json sharedOf(const cycles::SharedTime& shared) {
  return {{"waves", shared.waves},
          {"cycles", cycles::rounded(shared.cycles)},
          {"bound", nameOf(shared.bound)},
          {"isSaturated", shared.isSaturated},
          {"matrixShare", toThousandths(shared.matrixShare)}};
}

Json loopOf(const Checked& checked, const cycles::Loop& loop) {
  const std::optional<cycles::TripTime>& time = loop.time;
  Json byUnit, mix;
  for (const cycles::Unit unit : cycles::AllUnits)
    if (time)
      byUnit[std::string(nameOf(unit))] = cycles::rounded(time->byUnit[unit]);
  for (const cycles::Kind kind : cycles::AllKinds)
    mix[std::string(nameOf(kind))] = loop.mix[kind];
  return {{"line", lineOf(checked, loop.site)},
          {"endLine", lineOf(checked, checked.snapshot.program().instructions[loop.last].site)},
          {"depth", loop.depth},
          {"trips", orNull(loop.trips)},
          {"cycles", time ? Json(cycles::rounded(time->cycles)) : Json()},
          {"stallCycles", time ? Json(cycles::rounded(time->stallCycles)) : Json()},
          {"bound", time ? Json(nameOf(time->bound)) : Json()},
          {"matrixShare", time ? Json(toThousandths(time->matrixShare())) : Json()},
          {"cyclesByUnit", byUnit},
          {"shared", time && time->shared ? sharedOf(*time->shared) : Json()},
          {"mix", mix},
          {"isLowerBound", loop.caveats.leavesOutTime()},
          {"notes", cycles::describe(loop.caveats)}};
}

Json loopsOf(const Checked& checked, const Function& function) {
  const std::vector<cycles::Loop>& loops = cycles::loopsOf(function);
  return listOf(cycles::listingOrderOf(loops),
                [&](cycles::LoopIndex loop) { return loopOf(checked, loops[loop]); });
}

Json functionOf(const Checked& checked, const Function& function, bool isReport) {
  constexpr std::size_t LongestPath = 16;
  const workgroup::Findings* findings = workgroup::findingsOf(function);
  const StackFigures& stack = stackOf(function);
  return {{"name", function.name},
          {"demangledName", demangled(function.name)},
          {"shortName", shortNameOf(function)},
          {"source", sourceToJson(checked, function)},
          {"line", lineOf(checked, function.site)},
          {"kind", nameOf(function.kind)},
          {"waveSize", function.waveSize},
          {"frameSize", orNull(stack.frameSize)},
          {"framePadding", stack.frameSize ? Json(stack.padding) : Json()},
          {"frameParts", framePartsOf(function)},
          {"backendStackSize", orNull(stack.backendStackSize)},
          {"scratchSize", orNull(stack.scratchSize)},
          {"scratchPerWave", orNull(scratchPerWave(function))},
          {"unbounded", reasonsOf(stack)},
          {"stackIsLowerBound", !stack.unbounded.empty()},
          {"calls", listOf(distinctCallsOf(function),
                           [](const Call* call) -> Json {
                             return {{"name", orNull(call->name)}, {"kind", nameOf(call->kind)}};
                           })},
          {"deepestPath",
           listOf(deepestPath(function, LongestPath), [](const Function* step) { return step->name; })},
          {"vgprs", orNull(countsOf(function).vgprs)},
          {"agprs", orNull(countsOf(function).agprs)},
          {"sgprs", orNull(countsOf(function).sgprs)},
          {"registersAreLowerBound", countsOf(function).isLowerBound},
          {"spills", spillsToJson(function)},
          {"registerPeak", isReport ? peakToJson(checked, function) : Json()},
          {"ldsSize", orNull(ldsSizeOf(function))},
          {"launch", findings ? launchOf(findings->launch) : Json()},
          {"ldsNeeded", findings ? Json(ldsFiguresOf(function).needed) : Json()},
          {"ldsAccesses", findings ? ldsAccessesOf(checked, function, *findings) : Json::array()},
          {"globalAccesses", isReport ? globalAccessesOf(checked, function) : Json()},
          {"loops", isReport ? loopsOf(checked, function) : Json()},
          {"occupancy", occupancyOf(function) ? Json(occupancyOf(function)->waves) : Json()},
          {"occupancyIsUpperBound", occupancyOf(function) && occupancyOf(function)->isUpperBound},
          {"occupancyLimit", occupancyLimitOf(function)},
          {"occupancyNextStep", occupancyOf(function) ? orNull(occupancyOf(function)->nextStep) : Json()},
          {"cannotLaunch", whyNoLaunch(function) ? orNull(whyNoLaunch(function)->message) : Json()},
          {"srsrc", registerNumber(placementOf(function).srsrc)},
          {"gitPointer", registerNumber(placementOf(function).gitPointer)},
          {"waveOffset", registerNumber(placementOf(function).waveOffset)},
          {"llvm", llvmFiguresOf(function)}};
}

Json memberOf(const Input& input) {
  if (input.memberName().empty())
    return nullptr;
  const container::Member& member = *input.member;
  return {{"name", member.name()},
          {"archiveMember", orNull(member.archiveMember)},
          {"gpu", orNull(member.gpu)},
          {"offset", orNull(member.offset())},
          {"size", member.size}};
}

class JsonOutput final : public Output {
public:
  explicit JsonOutput(bool isReport) : isReport_(isReport) {}

  std::string opening() const override { return "{\"files\": ["; }
  std::string_view separator() const override { return ", "; }

  std::string piece(const Checked& checked) const override { return dump(jsonOf(checked, isReport_)); }

  std::string closing(const std::vector<Trouble>& troubles) const override {
    const auto convert = [](const Trouble& trouble) -> Json {
      return {{"path", trouble.path}, {"message", trouble.message}};
    };
    return "], \"unreadable\": " + dump(listOf(troubles, convert)) + "}\n";
  }

private:
  bool isReport_;
};

} // namespace

Json jsonOf(const Checked& checked, bool isReport) {
  const Snapshot& snapshot = checked.snapshot;
  const Function* deepest = deepestInPipeline(snapshot.analysis);
  return {{"path", checked.path},
          {"file", checked.input.fileName()},
          {"member", memberOf(checked.input)},
          {"runLine", checked.input.runLine
                          ? Json(checked.place(CheckedFile, checked.input.runLine->offset).line)
                          : Json()},
          {"language", LanguageNames.at(snapshot.language)},
          {"target", targetOf(snapshot.analysis)},
          {"pipelineStackSize", deepest ? orNull(stackOf(*deepest).backendStackSize) : Json()},
          {"pipelineStackIsLowerBound", pipelineStackIsLowerBound(snapshot.analysis)},
          {"optimisationLevel",
           snapshot.program().compilation ? Json(optimisationLevelOf(snapshot.options)) : Json()},
          {"diagnostics",
           listOf(checked.diagnostics, [&](const Diagnostic& item) { return diagnosticOf(checked, item); })},
          {"functions", listOf(checked.functions(),
                               [&](const Function& item) { return functionOf(checked, item, isReport); })}};
}

std::unique_ptr<Output> jsonOutput(bool isReport) { return std::make_unique<JsonOutput>(isReport); }

} // namespace wavelens::cli

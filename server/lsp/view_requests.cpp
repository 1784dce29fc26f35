// The requests behind the editor's views, as docs/protocol.md describes them.
#include "analysis/function_names.h"
#include "analysis/register_counts.h"
#include "analysis/spills.h"
#include "analysis/stack.h"
#include "engine/engine.h"
#include "features/anchors.h"
#include "features/views/call_tree.h"
#include "features/views/function_lines.h"
#include "features/views/gpu_list.h"
#include "features/views/lds_map.h"
#include "features/views/metadata_tree.h"
#include "features/views/register_use.h"
#include "lsp/spill_view.h"
#include "lsp/view_json.h"
#include "text/demangle.h"
#include "workgroup/figures.h"

#include <algorithm>

namespace wavelens::lsp {
namespace {

/// More than a screen can show, and few enough to send after each edit.
constexpr std::size_t MostCallRows = 500;
constexpr std::size_t MostLivePoints = 2000;
constexpr std::size_t MostMetadataNodes = 5000;
constexpr std::size_t MostStretches = 200;
constexpr std::size_t MostLdsRanges = 128;

json::Value orNull(const std::string& text) {
  return text.empty() ? json::Value(nullptr) : json::Value(text);
}

json::Value toCoverage(const std::vector<workgroup::Bytes>& ranges) {
  const LdsCoverage coverage = coverageOf(ranges, MostLdsRanges);
  const auto toRange = [](workgroup::Bytes range) {
    return json::Object{{"begin", range.begin}, {"end", range.end}};
  };
  return json::Object{{"bytes", coverage.bytes}, {"ranges", arrayOf(coverage.ranges, toRange)}};
}

json::Value toLaunchOptions(const LaunchOptions& options) {
  json::Object arguments;
  // As text, since JavaScript's numbers do not hold 64 bits.
  for (const auto& [name, value] : options.arguments)
    arguments[name] = std::to_string(value);
  return json::Object{
      {"workgroupSize", options.workgroupSize ? json::Value(json::Array(*options.workgroupSize)) : nullptr},
      {"dynamicLds", options.dynamicLds},
      {"args", std::move(arguments)}};
}

const char* roleOf(Input input) {
  switch (input) {
  case Input::Srsrc:
    return "srsrc";
  case Input::GitPointer:
    return "gitPointer";
  case Input::WaveOffset:
    return "waveOffset";
  default:
    return "input";
  }
}

const char* keyOf(Occupancy::Limit limit) {
  switch (limit) {
  case Occupancy::Limit::Vgprs:
    return "vgprs";
  case Occupancy::Limit::Sgprs:
    return "sgprs";
  case Occupancy::Limit::Lds:
    return "lds";
  case Occupancy::Limit::WorkgroupSize:
    return "workgroupSize";
  case Occupancy::Limit::Attribute:
    return "attributes";
  case Occupancy::Limit::Hardware:
    break;
  }
  return "hardware";
}

class Views : DocumentViews {
public:
  using DocumentViews::DocumentViews;

  json::Value resources() const {
    json::Array functions;
    for (const Function& function : snapshot_.analysis.functions)
      if (const std::optional<LineSpan> lines = linesOf(snapshot_, function))
        functions.push_back(figures(function, *lines));
    return json::Object{{"functions", std::move(functions)}};
  }

  json::Value functionResources() const {
    const Function* function = namedFunction();
    if (!function)
      return nullptr;
    return json::Object{{"name", function->name},
                        {"occupancy", occupancy(*function)},
                        {"stack", stack(*function)},
                        {"entryRegisters", entryRegisters(*function)},
                        {"live", live(*function)},
                        {"occupancySteps", occupancySteps(*function)},
                        {"spills", toSpills(session_, query_, *function)}};
  }

  json::Value workgroup() const {
    const Function* function = namedFunction();
    if (!function || !function->isEntryPoint() || function->stage != Stage::Cs)
      return nullptr;
    return json::Object{{"options", toLaunchOptions(snapshot_.analysis.launches.of(function->name))},
                        {"run", workgroupRun(*function)}};
  }

  json::Value generatedAssembly() const {
    std::optional<GeneratedAssembly> generated = generatedAssemblyOf(snapshot_);
    if (!generated)
      return nullptr;
    const auto toFunction = [](const GeneratedAssembly::FunctionLink& link) {
      return json::Object{
          {"name", link.name}, {"source", toSpan(link.source)}, {"assembly", toSpan(link.assembly)}};
    };
    const auto toLine = [](GeneratedAssembly::LineLink link) {
      return json::Object{{"source", link.source}, {"assembly", link.assembly}};
    };
    return json::Object{{"text", std::move(generated->text)},
                        {"functions", arrayOf(generated->functions, toFunction)},
                        {"lines", arrayOf(generated->lines, toLine)},
                        {"missing", generated->missing}};
  }

  json::Value metadata() const {
    const std::vector<MetadataNode> roots = metadataTreeOf(snapshot_);
    const std::vector<MetadataNode>* level = &roots;
    if (const json::Array* path = query_.params.getArray("path")) {
      for (const json::Value& step : *path) {
        const std::uint64_t index = step.getAsUINT64().value_or(level->size());
        if (index >= level->size())
          return nullptr;
        level = &(*level)[index].children;
      }
    }
    return metadataNodes(*level, MostMetadataNodes);
  }

private:
  json::Value figures(const Function& function, LineSpan lines) const {
    const Location label = anchorOf(program_, function.site);
    const Range start = label.file == CheckedFile ? label.range : snapshot_.file->lineRange(lines.first);
    const LdsFigures lds = ldsFiguresOf(function);
    const auto toReason = [](const Unbounded& why) { return std::string(nameOf(why.reason)); };
    return json::Object{
        {"name", function.name},
        {"shortName", json::fixUTF8(shortNameOf(function))},
        {"demangledName", json::fixUTF8(demangled(function.name))},
        {"spills", spillsOf(function).total.spills},
        {"kind", std::string(nameOf(function.kind))},
        {"location", session_.toLocation(*snapshot_.file, start)},
        {"lines", toSpan(lines)},
        {"frameSize", stackOf(function).frameSize},
        {"backendStackSize", stackOf(function).backendStackSize},
        {"scratchSize", stackOf(function).scratchSize},
        {"unbounded", arrayOf(stackOf(function).unbounded, toReason)},
        {"vgprs", countsOf(function).vgprs},
        {"agprs", countsOf(function).agprs},
        {"sgprs", countsOf(function).sgprs},
        {"registersAreLowerBound", countsOf(function).isLowerBound},
        {"ldsSize", lds.declared},
        {"ldsTotal", lds.total() > 0 ? lds.total() : lds.declared},
        {"ldsIsLowerBound", lds.isOpen},
        {"occupancyIsUpperBound", occupancyOf(function) && occupancyOf(function)->isUpperBound},
        {"occupancy", occupancyOf(function) ? json::Value(occupancyOf(function)->waves) : nullptr}};
  }

  json::Value toShortfall(const workgroup::Shortfall& shortfall) const {
    return json::Object{{"reason", std::string(shortfall.reason)},
                        {"location", locate(program_.instructions[shortfall.instruction].site)}};
  }

  json::Value workgroupRun(const Function& function) const {
    const workgroup::Findings* findings = workgroup::findingsOf(function);
    if (!findings)
      return nullptr;
    const LdsFigures lds = ldsFiguresOf(function);
    const std::vector<workgroup::Stretch> map = workgroup::ldsMapOf(function);
    const auto toStretch = [&](const workgroup::Stretch& stretch) {
      const bool isFirst = stretch.after == NoInstruction;
      return json::Object{
          {"afterBarrier", !isFirst},
          {"location", locate(isFirst ? function.site : program_.instructions[stretch.after].site)},
          {"written", toCoverage(stretch.written)},
          {"read", toCoverage(stretch.read)}};
    };
    return json::Object{
        {"workgroupSize", json::Array(findings->launch.size)},
        {"isGuess", findings->launch.isGuess},
        {"waves", findings->waves},
        {"declaredLds", lds.declared},
        {"dynamicLds", lds.added},
        {"neededLds", lds.needed},
        {"accesses", lds.accesses},
        {"decided", lds.decided},
        {"shortfall", findings->shortfall ? toShortfall(*findings->shortfall) : nullptr},
        {"stretches", arrayOf(std::span(map).first(std::min(map.size(), MostStretches)), toStretch)},
        {"truncated", map.size() > MostStretches}};
  }

  json::Value declaredStack(const Function& function) const {
    const Stated declared = declaredStackOf(function);
    // What is declared for IR and MIR is the code generator's own figure, which stands nowhere in the file.
    if (!declared || program_.compilation)
      return nullptr;
    return json::Object{{"name", declared.setting->key},
                        {"size", declared.value},
                        {"location", locate(declared.setting->valueSite)}};
  }

  json::Value stack(const Function& function) const {
    const CallTree tree = callTreeOf(function, MostCallRows);
    const auto toRow = [&](const CallRow& row) {
      return json::Object{
          {"name", row.name},        {"depth", row.depth},         {"location", locate(row.site)},
          {"offset", row.offset},    {"frameSize", row.frameSize}, {"deepest", row.isOnDeepestPath},
          {"note", orNull(row.note)}};
    };
    return json::Object{{"size", stackOf(function).backendStackSize},
                        {"lowerBound", !stackOf(function).unbounded.empty()},
                        {"declared", declaredStack(function)},
                        {"calls", arrayOf(tree.rows, toRow)},
                        {"truncated", tree.isTruncated}};
  }

  json::Value entryRegisters(const Function& function) const {
    return arrayOf(registerMapOf(program_, function), [&](const MappedRegister& entry) {
      return json::Object{{"file", isSgpr(entry.registers.first) ? "s" : "v"},
                          {"first", numberOf(entry.registers.first)},
                          {"count", static_cast<unsigned>(entry.registers.count)},
                          {"role", roleOf(entry.input)},
                          {"label", entry.label},
                          {"location", locate(entry.site)}};
    });
  }

  json::Value live(const Function& function) const {
    return arrayOf(livePointsOf(snapshot_.analysis, function, MostLivePoints), [&](const LivePoint& point) {
      return json::Object{{"instruction", point.instruction - function.first},
                          {"location", locate(program_.instructions[point.instruction].site)},
                          {"vgprs", point.counts.vgprs},
                          {"agprs", point.counts.agprs},
                          {"unified", point.unified},
                          {"sgprs", point.counts.sgprs}};
    });
  }

  static json::Value occupancy(const Function& function) {
    const std::optional<Occupancy>& found = occupancyOf(function);
    if (!found)
      return nullptr;
    const auto toLimit = [](const Occupancy::Resource& resource) {
      return json::Object{{"resource", keyOf(resource.kind)},
                          {"amount", resource.amount},
                          {"waves", resource.waves},
                          {"limiting", resource.isLimiting}};
    };
    return json::Object{{"waves", found->waves},
                        {"mostWaves", found->mostWaves},
                        {"upperBound", found->isUpperBound},
                        {"limitedBy", keyOf(found->limit)},
                        {"nextStep", orNull(found->nextStep)},
                        {"limits", arrayOf(found->resources, toLimit)}};
  }

  static json::Value occupancySteps(const Function& function) {
    auto steps = occupancyOf(function).value_or(Occupancy{}).vgprSteps;
    std::sort(steps.rbegin(), steps.rend());
    return arrayOf(steps,
                   [](auto step) { return json::Object{{"waves", step.first}, {"vgprs", step.second}}; });
  }

  /// The nodes share the budget equally, and the children of one that has more than its share are left out.
  json::Value metadataNodes(const std::vector<MetadataNode>& nodes, std::size_t budget) const {
    const auto parents =
        std::count_if(nodes.begin(), nodes.end(), [](auto& node) { return !node.children.empty(); });
    const std::size_t share = (budget - std::min(budget, nodes.size())) / std::max<std::size_t>(parents, 1);
    return arrayOf(nodes, [&](const MetadataNode& node) {
      return json::Object{
          {"name", node.name},
          {"value", orNull(node.value)},
          {"meaning", orNull(node.meaning)},
          {"location", node.site ? locate(*node.site) : nullptr},
          {"children", node.children.size() <= share ? metadataNodes(node.children, share) : nullptr}};
    });
  }
};

json::Value gpus(const Query&) {
  return arrayOf(gpuChoices(), [](const GpuChoice& gpu) {
    return json::Object{
        {"name", gpu.name}, {"family", gpu.family}, {"waveSizes", gpu.waveSizes}, {"xnack", gpu.hasXnack}};
  });
}

} // namespace

void registerViews(Session& session) {
  registerFlowViews(session);
  onDocument(session, "wavelens/resources", &Views::resources);
  onDocument(session, "wavelens/functionResources", &Views::functionResources);
  onDocument(session, "wavelens/workgroup", &Views::workgroup);
  onDocument(session, "wavelens/generatedAssembly", &Views::generatedAssembly);
  onDocument(session, "wavelens/metadata", &Views::metadata);
  session.onRequest("wavelens/gpus", Prerequisite::Nothing, gpus);
}

} // namespace wavelens::lsp

// The requests behind the flow graph, the timeline and the heat bar, as docs/protocol.md describes them.
#include "cycles/words.h"
#include "engine/flow_picture.h"
#include "features/views/function_lines.h"
#include "features/views/timeline.h"
#include "lsp/feature_handlers.h"
#include "lsp/view_json.h"
#include "text/demangle.h"
#include "text/strings.h"

namespace wavelens::lsp {
namespace {

/// More than anyone can take in, and few enough to send after each edit.
constexpr std::size_t MostBlocks = 10'000;
constexpr std::size_t MostFindingsInABlock = 8;
constexpr std::size_t MostEvents = 6000;

json::Value toLoopIndex(cycles::LoopIndex loop) {
  return loop == cycles::NoLoop ? nullptr : json::Value(loop);
}

class FlowViews : DocumentViews {
public:
  using DocumentViews::DocumentViews;

  json::Value flow() const {
    const Function* function = functionAtLine();
    if (!function)
      return nullptr;
    FlowPicture picture = flowPictureOf(snapshot_, *function);
    const bool isCut = picture.nodes.size() > MostBlocks;
    picture.nodes.resize(std::min(picture.nodes.size(), MostBlocks));
    std::erase_if(picture.edges,
                  [](const FlowPicture::Edge& edge) { return std::max(edge.from, edge.to) >= MostBlocks; });
    const auto toEdge = [](const FlowPicture::Edge& edge) {
      return json::Object{
          {"from", edge.from}, {"to", edge.to}, {"taken", edge.isTaken}, {"ruledOut", edge.isRuledOut}};
    };
    return json::Object{
        {"name", function->name},
        {"title", shortName(function->name)},
        {"lines", toSpan(linesOf(snapshot_, *function).value_or(LineSpan{}))},
        {"hasEstimate", cycles::isModelled(*function)},
        {"blocks", arrayOf(picture.nodes, [&](const FlowPicture::Node& node) { return block(node); })},
        {"edges", arrayOf(picture.edges, toEdge)},
        {"loops", arrayOf(cycles::loopsOf(*function), [&](const cycles::Loop& one) { return loop(one); })},
        {"truncated", isCut}};
  }

  json::Value timeline() const {
    const Function* function = namedFunction();
    const std::int64_t index = query_.params.getInteger("loop").value_or(-1);
    if (!function || index < 0 || index >= std::ssize(cycles::loopsOf(*function)))
      return nullptr;
    const cycles::Timeline trip = cycles::timelineOf(*function, index);
    const auto toEvent = [&](const cycles::Event& event) {
      constexpr std::array Types{"work", "flight", "stall", "innerLoop"};
      return json::Object{{"type", Types[static_cast<std::size_t>(event.type)]},
                          {"unit", std::string(nameOf(event.unit))},
                          {"start", event.start},
                          {"end", event.end},
                          {"done", event.type == cycles::Event::Type::Flight ? event.done : event.end},
                          {"text", describeEvent(*function, event)},
                          {"location", locate(program_.instructions[event.instruction].site)}};
    };
    const auto toDetail = [](const auto& detail) {
      return json::Object{{"heading", std::string(detail.first)}, {"text", detail.second}};
    };
    return json::Object{
        {"cycles", trip.cycles},
        {"details", arrayOf(cycles::detailsOf(*function, cycles::loopsOf(*function)[index]), toDetail)},
        {"events", arrayOf(std::span(trip.events).first(std::min(trip.events.size(), MostEvents)), toEvent)},
        {"truncated", trip.events.size() > MostEvents}};
  }

  json::Value stalls() const {
    return arrayOf(stallsByLine(snapshot_), [](const LineStall& stall) {
      return json::Object{
          {"line", stall.line}, {"cycles", cycles::rounded(stall.cycles)}, {"share", stall.share}};
    });
  }

private:
  /// The one that has the line; else the named one; else the first entry point; else the first.
  const Function* functionAtLine() const {
    const std::int64_t line = query_.params.getInteger("line").value_or(-1);
    const Function *named = query_.params.get("name") ? namedFunction() : nullptr, *best = nullptr;
    std::tuple<bool, bool, bool> bestRank;
    for (const Function& function : snapshot_.analysis.functions) {
      const std::optional<LineSpan> lines =
          function.first < function.end ? linesOf(snapshot_, function) : std::nullopt;
      if (!lines)
        continue;
      const std::tuple rank(lines->first <= line && line <= lines->last, &function == named,
                            function.isEntryPoint());
      if (!best || rank > bestRank)
        std::tie(best, bestRank) = std::pair(&function, rank);
    }
    return best;
  }

  json::Value block(const FlowPicture::Node& node) const {
    LineSpan lines{std::numeric_limits<std::uint32_t>::max(), 0};
    for (InstructionId id = node.first; id < node.end; ++id)
      if (const auto [file, statement] = anchorOf(program_, program_.instructions[id].site);
          file == CheckedFile) {
        const std::uint32_t line = snapshot_.file->lineOf(statement.begin);
        lines = {std::min(lines.first, line), std::max(lines.last, line)};
      }
    std::vector<const Diagnostic*> findings = node.findings;
    std::ranges::stable_sort(findings, {}, &Diagnostic::severity);
    findings.resize(std::min(findings.size(), MostFindingsInABlock));
    const auto toFinding = [](const Diagnostic* finding) {
      return json::Object{{"severity", static_cast<int>(finding->severity) + 1},
                          {"code", finding->code},
                          {"message", toText(finding->message)}};
    };
    return json::Object{
        {"title", toText(node.title)},
        {"location", locate(program_.instructions[node.first].site)},
        {"lines", lines.first <= lines.last ? toSpan(lines) : nullptr},
        {"figures", describeFigures(node)},
        {"cycles", node.time ? json::Value(cycles::rounded(node.time->cycles)) : nullptr},
        {"stallCycles", node.time ? json::Value(cycles::rounded(node.time->stallCycles)) : nullptr},
        {"loop", toLoopIndex(node.loop)},
        {"ruledOut", node.isRuledOut},
        {"findings", arrayOf(findings, toFinding)}};
  }

  json::Value loop(const cycles::Loop& loop) const {
    return json::Object{{"head", loop.head},
                        {"outer", toLoopIndex(loop.outer)},
                        {"location", locate(loop.site)},
                        {"cycles", loop.time ? json::Value(cycles::rounded(loop.time->cycles)) : nullptr},
                        {"summary", cycles::summaryOf(loop)}};
  }
};

} // namespace

void registerFlowViews(Session& session) {
  onDocument(session, "wavelens/flow", &FlowViews::flow);
  onDocument(session, "wavelens/timeline", &FlowViews::timeline);
  onDocument(session, "wavelens/stalls", &FlowViews::stalls);
}

} // namespace wavelens::lsp

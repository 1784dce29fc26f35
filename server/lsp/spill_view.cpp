#include "lsp/spill_view.h"

#include "analysis/register_peak.h"
#include "analysis/spills.h"
#include "features/anchors.h"
#include "features/source_places.h"

namespace wavelens::lsp {
namespace {

constexpr std::size_t MostLines = 12;

class SpillView {
public:
  SpillView(const Session& session, const Query& query, const Function& function)
      : session_(session), function_(function), program_(function.program()),
        sources_(program_, query.files) {}

  json::Value value() {
    const RegisterPeak& peak = *registerPeakOf(function_);
    json::Array kinds, lines;
    for (const SpillKind kind : SpillKinds)
      if (std::string text = describeSpills(spillsOf(function_), kind); !text.empty())
        kinds.push_back(json::Object{{"text", std::move(text)}, {"location", locate(worstMove(kind))}});
    for (const LiveValues& values : std::span(peak.values).first(std::min(peak.values.size(), MostLines)))
      lines.push_back(toLine(values));
    return json::Object{{"kinds", std::move(kinds)},
                        {"peak", json::Object{{"text", json::fixUTF8(describePeak(function_, peak))},
                                              {"registers", peak.registers},
                                              {"location", locate(peak.instruction)}}},
                        {"lines", std::move(lines)},
                        {"hint", program_.sourceLines.marks.empty()
                                     ? json::Value(std::string(HowToGetSourceLines))
                                     : nullptr}};
  }

private:
  /// The first in a loop, else the first.
  InstructionId worstMove(SpillKind kind) const {
    const auto rank = [&](const SpillMove& move) {
      return std::pair(move.kind != kind, move.loop == NoBlock);
    };
    return std::ranges::min_element(spillsOf(function_).moves, {}, rank)->instruction;
  }

  json::Value locate(InstructionId id) const {
    const auto [file, range] =
        anchorOf(program_, id == NoInstruction ? function_.site : program_.instructions[id].site);
    return session_.toLocation(*program_.files[file], range);
  }

  json::Value toLine(const LiveValues& values) {
    json::Object line{{"origin", json::fixUTF8(describeOrigin(program_, values))},
                      {"registers", values.registers},
                      {"spilled", values.spilled},
                      {"text", ""},
                      {"location", locate(values.madeBy)}};
    if (values.source == NoSourcePlace)
      return line;
    const SourcePlace& place = program_.sourceLines.places[values.source];
    line["text"] = json::fixUTF8(lineOf(sources_, place));
    if (const SourceRef& file = sources_.find(place.file).file) {
      const Offset start = file->lineRange(place.line - 1).begin;
      line["location"] = session_.toLocation(*file, {start, start});
    }
    return line;
  }

  const Session& session_;
  const Function& function_;
  const Program& program_;
  SourceFiles sources_;
};

} // namespace

json::Value toSpills(const Session& session, const Query& query, const Function& function) {
  return explainsPeak(function) ? SpillView(session, query, function).value() : nullptr;
}

} // namespace wavelens::lsp

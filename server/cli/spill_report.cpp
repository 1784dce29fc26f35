#include "cli/spill_report.h"

#include "analysis/function_names.h"
#include "analysis/register_peak.h"
#include "analysis/spills.h"
#include "engine/source_files.h"
#include "program/source_map.h"
#include "text/strings.h"

namespace wavelens::cli {
namespace {

constexpr std::size_t MostLinesAtPeak = 5;
constexpr std::string_view NoLabel = "            ";

Json toJson(const SpillCounts& counts) {
  return {{"spills", counts.spills},
          {"reloads", counts.reloads},
          {"spillsInLoops", counts.spillsInLoops},
          {"reloadsInLoops", counts.reloadsInLoops}};
}

Json toJson(const Checked& checked, const SourcePlace& place) {
  return {{"path", checked.shownPath(statedPathOf(checked.snapshot.program(), place.file))},
          {"line", place.line}};
}

/// The instruction's line in the checked file, and its source from the innermost call outwards.
Json placeOf(const Checked& checked, InstructionId id) {
  Json place{{"line", nullptr}, {"source", Json::array()}};
  if (id == NoInstruction)
    return place;
  const Program& program = checked.snapshot.program();
  const Site site = program.instructions[id].site;
  place["line"] = checked.place(CheckedFile, program.anchor(site).begin).line;
  for (const SourcePlace& source : inlineChainOf(program, sourcePlaceOf(program, site)))
    place["source"].push_back(toJson(checked, source));
  return place;
}

} // namespace

std::vector<std::pair<std::string_view, std::string>> spillLines(const Function& function) {
  std::vector<std::pair<std::string_view, std::string>> lines;
  for (const SpillKind kind : SpillKinds)
    if (std::string text = describeSpills(spillsOf(function), kind); !text.empty())
      lines.emplace_back(lines.empty() ? "spills      " : NoLabel, std::move(text));
  if (lines.empty() || !registerPeakOf(function))
    return lines;
  const RegisterPeak& peak = *registerPeakOf(function);
  lines.emplace_back("peak        ", describePeak(function, peak));
  unsigned rest = peak.registers;
  for (const LiveValues& values :
       std::span(peak.values).first(std::min(peak.values.size(), MostLinesAtPeak))) {
    lines.emplace_back(NoLabel, concat(values.registers, " from ", describeOrigin(function.program(), values),
                                       values.spilled > 0 ? concat(", ", values.spilled, " spilled") : ""));
    rest -= values.registers;
  }
  if (rest > 0)
    lines.emplace_back(NoLabel,
                       concat(rest, " from ", counted(peak.values.size() - MostLinesAtPeak, "other line")));
  if (function.program().sourceLines.marks.empty())
    lines.emplace_back(NoLabel, HowToGetSourceLines);
  return lines;
}

Json spillsToJson(const Function& function) {
  if (function.first == function.end)
    return nullptr;
  const Spills& spills = spillsOf(function);
  Json json = toJson(spills.total);
  json["isEstimate"] = spills.isEstimate;
  json["vgprs"] = toJson(spills.of(SpillKind::Vgpr));
  json["sgprs"] = toJson(spills.of(SpillKind::Sgpr));
  json["agprs"] = toJson(spills.of(SpillKind::Agpr));
  return json;
}

Json peakToJson(const Checked& checked, const Function& function) {
  if (!explainsPeak(function))
    return nullptr;
  const RegisterPeak& peak = *registerPeakOf(function);
  const auto held = [&](InstructionId id, unsigned registers, unsigned spilled) {
    Json json = placeOf(checked, id);
    json["registers"] = registers;
    json["spilled"] = spilled;
    return json;
  };
  Json json = held(peak.instruction, peak.registers, peak.spilled);
  json["kind"] = peak.isScalar ? "scalar" : "vector";
  json["values"] = Json::array();
  for (const LiveValues& values : peak.values)
    json["values"].push_back(held(values.madeBy, values.registers, values.spilled));
  return json;
}

Json sourceToJson(const Checked& checked, const Function& function) {
  const std::optional<SourcePlace> place = sourceOf(function);
  return place ? toJson(checked, *place) : Json();
}

} // namespace wavelens::cli

#include "features/hover_source.h"

#include "analysis/register_peak.h"
#include "analysis/spills.h"
#include "features/source_places.h"
#include "program/source_map.h"
#include "text/demangle.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens::hover {
namespace {

using State = FoundSource::State;

constexpr std::size_t MostLinesAtPeak = 6;
/// A longer signature would push all else out of sight, so it goes last.
constexpr std::size_t LongestSignatureOnTop = 160;
/// The peak is worked out for the hover, which must not keep an editor waiting.
constexpr InstructionId LargestForPeak = 30'000;

std::string whyNoText(const FoundSource& found) {
  return found.state == State::Changed  ? ", which has changed since"
         : found.state == State::Absent ? concat(". No source file is at ", markdown::code(found.path))
                                        : "";
}

/// Of the calls, an instruction's hover has room only for the outermost.
std::string ofSourceLine(const Spot& spot, bool withAllCalls) {
  std::vector<SourcePlace> chain = sourceChainOf(spot.subject, spot.line);
  if (chain.empty())
    return {};
  if (!withAllCalls && chain.size() > 2)
    chain.erase(chain.begin() + 1, chain.end() - 1);
  const Program& program = spot.subject.latest()->program();
  SourceFiles sources(program, spot.subject.files());
  std::string text;
  for (const SourcePlace& place : chain) {
    const FoundSource& found = sources.find(place.file);
    const std::string line = lineOf(sources, place);
    text += concat(
        text.empty() ? "Compiled from " : "Inlined at ", markdown::code(describeSource(program, place)),
        withAllCalls ? whyNoText(found) : "", "\n\n",
        line.empty() ? "" : markdown::block(line, found.path.ends_with(".py") ? "python" : "cpp"), "\n\n");
  }
  return text;
}

std::string peakTable(const Program& program, const RegisterPeak& peak) {
  const FileSystem disk;
  SourceFiles sources(program, disk);
  std::vector<std::vector<std::string>> rows{{"Registers", "Hold values from"}};
  unsigned rest = peak.registers;
  for (const LiveValues& values :
       std::span(peak.values).first(std::min(peak.values.size(), MostLinesAtPeak))) {
    const std::string line =
        values.source == NoSourcePlace ? "" : lineOf(sources, program.sourceLines.places[values.source]);
    rows.push_back(
        {concat(values.registers, values.spilled > 0 ? concat(" (", values.spilled, " spilled)") : ""),
         concat(markdown::text(describeOrigin(program, values)),
                line.empty() ? "" : concat(' ', markdown::code(line)))});
    rest -= values.registers;
  }
  if (rest > 0)
    rows.push_back({std::to_string(rest), counted(peak.values.size() - MostLinesAtPeak, "other line")});
  return markdown::table(rows);
}

} // namespace

std::string withSource(const Spot& spot, const std::string& markdown) {
  using enum syntax::TokenKind;
  if (pointsToSource(spot.subject, spot.line, spot.token))
    return sections({ofSourceLine(spot, true), markdown});
  if (spot.token.kind == Opcode || (spot.token.kind == Operation && !spot.token.has(syntax::IsDotted)))
    return sections({ofSourceLine(spot, false), markdown});
  const std::string signature = demangled(spot.text());
  if (signature == spot.text())
    return markdown;
  const std::string block = markdown::block(signature, "cpp");
  return signature.size() <= LongestSignatureOnTop ? sections({block, markdown})
                                                   : sections({markdown, block});
}

std::string spillFigures(const Function& function) {
  const Program& program = function.program();
  const Spills& spills = spillsOf(function);
  std::string text;
  for (const SpillKind kind : SpillKinds)
    if (const std::string counts = describeSpills(spills, kind); !counts.empty())
      text += concat("- **Spills** ", counts, '\n');
  if (function.end - function.first > LargestForPeak || !explainsPeak(function))
    return text;
  const RegisterPeak& peak = *registerPeakOf(function);
  return concat(
      text, "- Peak: ", markdown::text(describePeak(function, peak)), "\n\n", peakTable(program, peak),
      program.sourceLines.marks.empty() ? concat('\n', markdown::text(HowToGetSourceLines), '\n') : "");
}

std::string spillMove(const Function& function, InstructionId id) {
  constexpr std::array<std::string_view, 3> Places{"scratch", "a lane of a VGPR", "an AGPR"};
  const SpillMove* move = spillsOf(function).at(id);
  if (!move)
    return {};
  return concat(move->isReload ? "**Reloads** " : "**Spills** ", markdown::code(nameOf(move->registers)),
                move->isReload ? " from " : " to ", Places[static_cast<std::size_t>(move->kind)],
                move->loop == NoBlock ? "" : ", inside a loop", ".\n\n");
}

} // namespace wavelens::hover

#include "program/source_map.h"

#include "program/compiled.h"
#include "text/file_system.h"
#include "text/strings.h"

#include <filesystem>

namespace wavelens {
namespace {

auto orderOf(Site site) { return std::pair(site.context, site.range.begin); }

std::string_view restOfLine(const SourceFile& file, Offset from) {
  constexpr Offset Longest = 200;
  const std::string_view rest = file.slice({from, from + Longest});
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::string_view restOfLine(const Program& program, Site site) {
  return restOfLine(*program.files[program.spelling(site).file], site.range.end);
}

} // namespace

std::uint32_t SourceLinesBuilder::file(std::string_view folder, std::string_view name,
                                       std::string_view checksum) {
  const std::string path = (std::filesystem::path(folder) / name).string();
  const auto [known, isNew] = files_.try_emplace(path, lines_.files.size());
  if (isNew)
    lines_.files.push_back({path});
  if (checksum.find_first_not_of('0') != std::string_view::npos)
    lines_.files[known->second].checksum = lowerCase(checksum);
  return known->second;
}

SourcePlaceId SourceLinesBuilder::place(const SourcePlace& place) {
  if (place.line == 0)
    return place.inlinedAt;
  const auto [known, isNew] = places_.try_emplace(place, lines_.places.size());
  if (isNew)
    lines_.places.push_back(place);
  return known->second;
}

SourcePlaceId SourceLinesBuilder::placeAtOffset(std::uint32_t file, Offset offset) {
  lines_.places.push_back({file, 0, offset});
  return lines_.places.size() - 1;
}

SourceLines SourceLinesBuilder::finish() {
  if (lines_.places.empty())
    return {};
  std::ranges::stable_sort(lines_.marks, {}, [](const SourceMark& mark) { return orderOf(mark.site); });
  return std::move(lines_);
}

SourcePlaceId sourcePlaceOf(const Program& program, Site site) {
  const std::vector<SourceMark>& marks = program.sourceLines.marks;
  for (; !marks.empty(); site = program.contexts[site.context].entry) {
    const auto next = std::ranges::upper_bound(marks, orderOf(site), {},
                                               [](const SourceMark& mark) { return orderOf(mark.site); });
    if (next != marks.begin() && std::prev(next)->site.context == site.context)
      return std::prev(next)->place;
    if (site.context == TopLevel)
      break;
  }
  return NoSourcePlace;
}

std::vector<SourcePlace> inlineChainOf(const Program& program, SourcePlaceId place) {
  constexpr std::size_t LongestChain = 16;
  std::vector<SourcePlace> chain;
  for (; place != NoSourcePlace; place = chain.back().inlinedAt) {
    if (chain.size() == LongestChain)
      chain.erase(chain.begin() + LongestChain / 2);
    chain.push_back(program.sourceLines.places[place]);
  }
  return chain;
}

std::string describeSource(const Program& program, const SourcePlace& place) {
  return concat(fileNameOf(program.sourceLines.files[place.file].path), ':', place.line);
}

std::string_view commentOn(const Program& program, InstructionId id) {
  if (program.compilation)
    return restOfLine(*program.compilation->assembly, program.compilation->assemblyRanges[id].end);
  return restOfLine(program, program.instructions[id].site);
}

bool hasCompilerComments(const Program& program, Site label) {
  return program.compilation || contains(restOfLine(program, label), "; @");
}

} // namespace wavelens

#include "backend/codegen/mir_layout.h"

#include "backend/codegen/scanning.h"
#include "text/strings.h"

#include <span>

namespace wavelens::codegen {
namespace {

using Lines = std::span<const std::string_view>;

constexpr std::string_view Separator = "\n...\n";

bool isMarker(std::string_view line, std::string_view marker) {
  return line.starts_with(marker) &&
         (line.size() == marker.size() || trimmed(line.substr(marker.size(), 1)).empty());
}

/// Without a `---`, the indentation and the line's end; empty for a YAML comment.
std::string_view contentOf(std::string_view line) {
  const std::string_view content = trimmed(isMarker(line, "---") ? line.substr(3) : line);
  return content.starts_with('#') ? content.substr(0, 0) : content;
}

/// The scalar that follows a key's colon, without quotes.
Range valueAfter(std::string_view text, std::string_view rest) {
  rest = trimmed(rest);
  if (rest.starts_with('\'') || rest.starts_with('"'))
    return rangeOf(text, rest.substr(1, rest.find(rest.front(), 1) - 1));
  return rangeOf(text, trimmed(rest.substr(0, std::min(rest.find(" #"), rest.find_first_of(",}")))));
}

MirDocument documentOf(std::string_view text, Range extent, Lines lines) {
  constexpr std::string_view SrsrcKey = "scratchRSrcReg:";
  MirDocument document{.extent = extent, .name = tokenAt(text, rangeOf(text, contentOf(lines[0])).begin)};
  const std::size_t keyIndent = lines[0].find_first_not_of(' ');
  std::string_view key;
  for (const std::string_view line : lines) {
    const std::string_view content = contentOf(line);
    const std::size_t colon = content.find(':');
    document.hasArgumentInfo |=
        content.substr(0, content.find(" #")).find("argumentInfo:") != std::string_view::npos;
    if (line.find_first_not_of(' ') <= keyIndent && colon != std::string_view::npos && content[0] != '-') {
      key = trimmed(content.substr(0, colon));
      const std::string_view rest = content.substr(colon + 1);
      if (key == "name" && !trimmed(rest).empty())
        document.name = valueAfter(text, rest);
      if (key == "body")
        document.body.begin = rangeOf(text, rest).begin;
    }
    if (key == "body")
      document.body.end = rangeOf(text, line).end;
    else if (key == "stack" && content.starts_with('-'))
      document.stackObjects.push_back(rangeOf(text, content));
    else if (const std::size_t at = content.find(SrsrcKey); at != std::string_view::npos)
      document.srsrc = valueAfter(text, content.substr(at + SrsrcKey.size()));
  }
  return document;
}

void addDocument(std::string_view text, Lines lines, MirLayout& layout) {
  const auto first = std::ranges::find_if(lines, [](auto line) { return !contentOf(line).empty(); });
  if (first == lines.end())
    return;
  const Range extent{rangeOf(text, lines.front()).begin, rangeOf(text, lines.back()).end};
  lines = {first, lines.end()};
  if (!layout.irDocument && layout.functions.empty() && contentOf(lines[0]).starts_with('|')) {
    layout.irDocument = extent;
    // The block ends at a YAML comment that is not indented.
    const auto end = std::ranges::find_if(lines, [](auto line) { return line.starts_with('#'); });
    layout.ir = {rangeOf(text, lines[0]).end, rangeOf(text, *std::prev(end)).end};
  } else {
    layout.functions.push_back(documentOf(text, extent, lines));
  }
}

} // namespace

MirLayout layoutOfMir(std::string_view text) {
  const std::vector<std::string_view> lines = linesOf(text);
  MirLayout layout;
  auto first = lines.begin();
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const bool closes = isMarker(*line, "...");
    if (closes || isMarker(*line, "---")) {
      addDocument(text, {first, line}, layout);
      first = closes ? line + 1 : line;
    }
  }
  addDocument(text, {first, lines.end()}, layout);
  return layout;
}

void Excerpt::append(Range piece) {
  starts_.emplace_back(text_.size(), piece.begin);
  text_ += whole_.substr(piece.begin, piece.size());
  text_ += Separator;
}

Offset Excerpt::original(Offset offset) const {
  const auto next = std::ranges::upper_bound(starts_, offset, {}, &std::pair<Offset, Offset>::first);
  if (next == starts_.begin())
    return 0;
  const auto [here, there] = *std::prev(next);
  const Offset pieceEnd = (next == starts_.end() ? text_.size() : next->first) - Separator.size();
  return there + (std::min(offset, pieceEnd) - here);
}

} // namespace wavelens::codegen

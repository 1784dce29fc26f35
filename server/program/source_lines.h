// Which line of HIP, Triton or other source each piece of compiled code came from. Empty for a file without
// debug information.
#pragma once

#include "program/site.h"

#include <limits>

namespace wavelens {

/// An index into SourceLines::places.
using SourcePlaceId = std::uint32_t;
constexpr SourcePlaceId NoSourcePlace = std::numeric_limits<SourcePlaceId>::max();

/// What debug information says of a source file. The path is the file's own word, and may lead anywhere.
struct NamedSource {
  std::string path;
  /// The MD5 of its bytes in lower-case hexadecimal, or empty.
  std::string checksum;
};

struct SourcePlace {
  /// An index into SourceLines::files.
  std::uint32_t file = 0;
  /// Both start at 1, and 0 is unknown. Columns count bytes.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  /// The call that this code was inlined for. It always comes earlier in SourceLines::places.
  SourcePlaceId inlinedAt = NoSourcePlace;

  auto operator<=>(const SourcePlace&) const = default;
};

/// The text from `site` up to the next mark of the same context was compiled from `place`.
struct SourceMark {
  /// A `.loc`, an instruction of IR or MIR, or the statement with which the last place ends.
  Site site;
  SourcePlaceId place = NoSourcePlace;
};

struct SourceLines {
  std::vector<NamedSource> files;
  std::vector<SourcePlace> places;
  /// In the order of their contexts, then of their text.
  std::vector<SourceMark> marks;
};

} // namespace wavelens

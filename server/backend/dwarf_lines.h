// The line table and the inlined calls of an ELF file, as LLVM's DWARF reader gives them. Only for a worker.
#pragma once

#include "program/source_lines.h"

#include <map>

namespace wavelens {

struct SectionLines {
  std::string name;
  /// By the offset from which each place holds.
  std::map<std::uint64_t, SourcePlaceId> rows;

  SourcePlaceId placeAt(std::uint64_t offset) const {
    const auto next = rows.upper_bound(offset);
    return next == rows.begin() ? NoSourcePlace : std::prev(next)->second;
  }
};

struct DwarfLines {
  /// Without marks.
  SourceLines lines;
  /// By where each section's bytes start.
  std::map<const char*, SectionLines> sections;
};

/// What is damaged in the debug information is left out, since the code can be read without it.
DwarfLines readDwarfLines(std::string_view objectBytes);

} // namespace wavelens

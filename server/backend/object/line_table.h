// A code object's DWARF line table, as the `.file` and `.loc` directives of its listing.
#pragma once

#include "backend/dwarf_lines.h"
#include "backend/object/code_object.h"

namespace wavelens::object {

class LineTable {
public:
  explicit LineTable(DwarfLines dwarf);

  /// Empty for an object without lines.
  std::string fileDirectives() const;
  /// The `.loc` to write before the statement at `offset`, unless the last one still holds. Statements are
  /// asked about in order.
  std::string_view directiveAt(const CodeSection& section, std::uint64_t offset, bool startsFunction);

private:
  std::string spelling(const SourcePlace& place) const;
  std::string directiveOf(const SourcePlace& place) const;

  SourceLines lines_;
  std::map<const char*, SectionLines> sections_;
  /// For each file, what comments call it.
  std::vector<std::string> names_;
  /// For each place, once it has been written.
  std::vector<std::string> directives_;
  SourcePlaceId written_ = NoSourcePlace;
};

} // namespace wavelens::object

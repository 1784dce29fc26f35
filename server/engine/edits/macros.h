// Finds the definitions of a program's macros in its files.
#pragma once

#include "program/program.h"

#include <map>

namespace wavelens::edits {

struct MacroDefinition {
  /// From `.macro` to the end of `.endm`.
  Location location;
  std::string_view body;
};

struct Macros {
  explicit Macros(const Program& program);

  bool contains(std::string_view name) const { return byName.contains(name); }
  const MacroDefinition* around(Location location) const;

  /// Those that lie in no other macro, whether the assembler met them or not.
  std::vector<MacroDefinition> written;
  /// Each macro that the assembler met. It has a definition here only if the name can mean no other, the body
  /// is plain, and a call comes out the same however many went before.
  std::map<std::string_view, std::optional<MacroDefinition>> byName;
  /// Some body has `\@`, the number of calls so far.
  bool countsCalls = false;
};

} // namespace wavelens::edits

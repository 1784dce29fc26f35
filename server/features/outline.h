// What a file defines, as a tree: functions with their labels or blocks, macros, symbols and globals.
#pragma once

#include "syntax/index.h"

namespace wavelens {

enum class OutlineKind : std::uint8_t {
  Function,
  /// A function or a variable that is defined elsewhere.
  Declaration,
  Label,
  Macro,
  Constant,
  Variable,
  Type,
  /// A descriptor, metadata, a group of attributes or a run of constants.
  Block,
};

struct OutlineItem {
  std::string name;
  std::string detail;
  OutlineKind kind = OutlineKind::Function;
  Range range;
  /// The name, within `range`.
  Range selection;
  std::vector<OutlineItem> children;
};

/// In the order of the text.
std::vector<OutlineItem> outlineOf(const syntax::Index& index);

} // namespace wavelens

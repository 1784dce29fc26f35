// Text on its way to a terminal. What comes from a file must not move the cursor or reorder the line.
#pragma once

#include <string>
#include <string_view>

namespace wavelens::cli {

/// With control characters, invisible formatting and bytes that are not UTF-8 spelt out, as "\x1b". Tabs
/// stay.
std::string harmless(std::string_view text);
/// The cells that harmless text without tabs takes.
std::size_t widthOf(std::string_view text);

/// A terminal that understands escape sequences.
bool isSmartTerminal(int descriptor);
bool wantsColour(int descriptor);

enum class Style { Bold, Faint, Red, Magenta, Cyan, Green };

struct Painter {
  bool colour = false;

  std::string operator()(Style style, std::string_view text) const;
};

} // namespace wavelens::cli

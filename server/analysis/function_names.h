// What a function is called, and where it stands, in the source that it was compiled from.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// Its demangled name, short enough for a message or a table. No two functions of a file share one: overloads
/// show their parameters or a word in which they differ, as "fill [xorwow_engine]", and those that
/// are still alike are numbered.
const std::string& shortNameOf(const Function& function);
/// The same for any symbol, which need not be a function of the file.
std::string shortNameOf(const Analysis& analysis, std::string_view symbol);

/// Prose, with each mangled name in it replaced. One with a suffix, such as ".kd", is about the symbol and
/// stays.
std::string withShortNames(const Analysis& analysis, std::string_view text);

/// The line with which its own source starts, if debug information gives it.
std::optional<SourcePlace> sourceOf(const Function& function);

} // namespace wavelens

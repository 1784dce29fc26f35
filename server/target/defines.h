// The macros that options give the C preprocessor.
#pragma once

#include "target/options.h"

namespace wavelens {

/// Takes `NAME`, `NAME=TEXT` or `NAME(PARAMETERS)=TEXT`, as for `-D`. Gives what is wrong, or an empty
/// string.
std::string addDefine(Options& options, std::string_view definition);

} // namespace wavelens

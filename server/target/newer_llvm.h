// Telling that a file comes from an LLVM after the one that is linked in.
#pragma once

#include <string_view>

namespace wavelens {

/// By the version that a compiler or a linker left in the text or the bytes, or by spellings that only later
/// releases have. It searches all of them.
bool isFromNewerLlvm(std::string_view contents);

/// A name such as gfx1310, which LLVM 22 does not know but which continues its series.
bool isNewerGpu(std::string_view cpu);

} // namespace wavelens

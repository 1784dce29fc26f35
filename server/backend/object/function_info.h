// The section .amdgpu.info, in which LLVM after 22 tells a linker what each function needs and calls.
#pragma once

#include "backend/object/code_object.h"

namespace wavelens::object {

/// The `.amdgpu_info` blocks that would make it, with the entries that we use. `symbols` are the names that
/// its relocations give, by their offsets.
std::string functionInfoBlocks(std::string_view section, const std::map<std::uint64_t, std::string>& symbols);

} // namespace wavelens::object

// The wave size of code whose object states none, as Mesa's shaders do not. The encodings are the same for
// both sizes, so it has to be told from what the code does.
#pragma once

#include "backend/object/decoded_code.h"

#include <span>

namespace wavelens::object {

/// By how scalar instructions handle EXEC and lane masks. `code` is decoded for wave32.
std::optional<unsigned> waveSizeByMasks(std::span<const Statement> code);

/// By the count of VGPRs in the first resource register, whose granule is 8 in wave32 and 4 in wave64.
/// Nothing if it fits both sizes or neither.
std::optional<unsigned> waveSizeByVgprs(std::span<const Statement> code, std::uint32_t rsrc1);

} // namespace wavelens::object

// The compiler's resource symbols survive in an object as plain sums. Taking the callees out again gives each
// function's own frame, which its instructions alone may not prove.
#pragma once

#include "backend/object/decoded_code.h"

#include <span>

namespace wavelens::object {

/// The `.set` of a function's `private_seg_size` as the compiler wrote it; empty where that cannot be told.
std::string frameAssignment(const CodeObject& object, const std::string& function,
                            std::span<const Statement> code);

} // namespace wavelens::object

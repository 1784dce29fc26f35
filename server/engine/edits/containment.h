// Whether the rest of a file still assembles to what it did, after an edit.
#pragma once

#include "engine/edits/edited_lines.h"
#include "target/gpu.h"

namespace wavelens::edits {

/// `fresh` is what the new lines became. Padding, the labels after them and the targets of branches may
/// change; nothing else.
bool isContained(const EditedLines& lines, const Program& fresh, const Gpu& gpu);

/// By how many bytes the code grows, modulo 2^32.
std::uint32_t growthOf(const EditedLines& lines, const Program& fresh);

} // namespace wavelens::edits

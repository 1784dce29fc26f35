// LLVM finds undefined labels only as it writes the object, which a splice never does. So we say the same, in
// its words.
#pragma once

#include "program/program.h"

namespace wavelens::edits {

bool isAboutUndefinedLabel(const Diagnostic& diagnostic);

/// None if the program has errors of parsing, as no object is written then. Nothing if we cannot tell their
/// places.
std::optional<std::vector<Diagnostic>> undefinedLabelsIn(const Program& program);

} // namespace wavelens::edits

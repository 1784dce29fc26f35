// What kind of text a function stands in. A compiler writes some things on purpose that are slips in a hand's
// work, and a snippet lacks much that a whole file must have.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// It is IR or MIR, or has the resource symbols or the block labels that llc writes.
bool looksCompiled(const Function& function);
/// The file has a descriptor or metadata, so it is more than a few lines.
inline bool declaresCode(const Program& program) { return !program.declarations.empty(); }
/// No line has an error, so every address and symbol is as it will be in the object.
bool assemblesWhole(const Analysis& analysis);
/// Null if the file neither defines nor names it.
const Symbol* symbolNamed(const Analysis& analysis, std::string_view name);

} // namespace wavelens

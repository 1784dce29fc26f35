// How the program model crosses a Channel.
#pragma once

#include "program/program.h"
#include "target/target.h"

#include <tuple>

namespace wavelens {

inline auto fields(Target& v) { return std::tie(v.triple, v.cpu, v.features); }
inline auto fields(Related& v) { return std::tie(v.location, v.message, v.isExpansion); }
inline auto fields(Edit& v) { return std::tie(v.location, v.text); }
inline auto fields(Fix& v) { return std::tie(v.title, v.edits, v.needsTrial); }
inline auto fields(Diagnostic& v) {
  return std::tie(v.code, v.severity, v.range, v.message, v.related, v.fixes, v.dependsOnGpu);
}
inline auto fields(Setting& v) {
  return std::tie(v.shape, v.key, v.keySite, v.text, v.valueSite, v.number, v.children);
}
inline auto fields(Declaration& v) { return std::tie(v.kind, v.site, v.function, v.root, v.isBroken); }
inline auto fields(Expansion& v) { return std::tie(v.context, v.text); }
inline auto fields(Symbol& v) {
  return std::tie(v.name, v.site, v.section, v.address, v.instruction, v.isFunction, v.isGlobal,
                  v.isTemporary, v.assignments, v.firstTerm);
}
/// The files stay behind: the server has read them.
inline auto fields(Program& v) {
  return std::tie(v.contexts, v.expansions, v.macroNames, v.sections, v.instructions, v.operands, v.words,
                  v.wideImmediates, v.references, v.symbols, v.declarations, v.diagnostics, v.statedTarget,
                  v.codeObjectVersion, v.isListing, v.countsAreRounded, v.hasLabelDistances);
}

} // namespace wavelens

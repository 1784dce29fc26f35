// Where to show something that the assembler reached through macros and includes.
#pragma once

#include "program/program.h"

namespace wavelens {

/// The outermost statement of the checked file on the way to a site. An `.inc` is analysed inside its
/// includer, so the way may not pass through the checked file at all, and the place is then in the includer.
/// Program::anchor always gives the includer's.
inline Location anchorOf(const Program& program, Site site) {
  Location anchor = program.spelling(site);
  for (ContextId id = site.context; id != TopLevel; id = program.contexts[id].entry.context) {
    const Context& context = program.contexts[id];
    const Location entry = program.spelling(context.entry);
    if (context.kind != Context::Kind::Repetition &&
        (entry.file == CheckedFile || anchor.file != CheckedFile))
      anchor = entry;
  }
  return anchor;
}

} // namespace wavelens

// Assembles the `asm` statements of a part a second time, with stand-ins; see program/inline_assembly.h.
#pragma once

#include "backend/backend.h"
#include "backend/codegen/messages.h"

namespace wavelens::codegen {

/// `program` is what `job` made of the generated assembly, and its sites are still in that text.
InlineAssembly inlineAssemblyOf(Job job, const Program& program, const Generated& generated);

} // namespace wavelens::codegen

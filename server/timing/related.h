// How a timing diagnostic points at the other instruction that takes part.
#pragma once

#include "timing/code.h"

namespace wavelens::timing {

/// "global_load_dword (line 12)".
std::string mention(const Code& code, InstructionId id);
/// For an instruction in a macro, both the line of the body and the call.
void relate(Diagnostic& diagnostic, const Code& code, InstructionId id, std::string message);

} // namespace wavelens::timing

// The parts of a hover that come from the analyses: a function's figures, what a register holds, what a
// declared size must cover, and what a scratch access or an argument load touches.
#pragma once

#include "engine/snapshot.h"

namespace wavelens {

/// Each gives Markdown, or an empty string if it has nothing to say. Offsets are in `snapshot.file`.

/// For a function's name wherever it stands, without sigil or quotes.
std::string functionFigures(const Snapshot& snapshot, std::string_view name);
/// For a key or a value of a descriptor or of metadata: what is declared, what the code needs and why.
std::string declaredFigures(const Snapshot& snapshot, Offset offset);
/// For a register operand of an instruction: what it holds there, and where it was last written.
std::string registerFigures(const Snapshot& snapshot, InstructionId instruction, RegRange registers);
/// For an instruction: its bytes in the frame, the argument that it loads, its callee, the live registers.
std::string instructionFigures(const Snapshot& snapshot, InstructionId instruction);

} // namespace wavelens

// A function's own frame.
#pragma once

#include "analysis/stack.h"
#include "analysis/values.h"

namespace wavelens {

/// The figures that need no callee's.
StackFigures measureFrame(const Function& function);

/// The bytes that an access touches, counted from the start of the frame; nothing if they are not known.
struct FrameBytes {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  /// They are above the stack pointer that this call receives, and counted from there.
  InstructionId outgoingTo = NoInstruction;
};
std::optional<FrameBytes> frameBytesOf(const Function& function, const ScratchAccess& access);

} // namespace wavelens

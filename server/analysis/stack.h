// Own frames, and their sums along the call graph. docs/stack.md states the rules.
#pragma once

#include "analysis/analysis.h"
#include "analysis/resource_symbols.h"

namespace wavelens {

struct ScratchAccess;

/// Sets the function's frame size, and the outgoing bytes of its calls.
void measureFrame(Function& function, const ResourceSymbols& symbols);

/// Sets the other stack figures of all functions, from their frames and calls.
void sumStacks(std::vector<Function>& functions, Abi abi);

/// Notes LLVM's figure where it differs from ours.
void compareWithLlvm(const Analysis& analysis, Function& function, const ResourceSymbols& symbols);

/// The bytes that an access touches, counted from the start of the frame; nothing if they are not known.
struct FrameBytes {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  /// They are above the stack pointer that this call receives, and counted from there.
  InstructionId outgoingTo = NoInstruction;
};
std::optional<FrameBytes> frameBytesOf(const Function& function, const ScratchAccess& access);

} // namespace wavelens

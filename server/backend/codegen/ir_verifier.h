// LLVM's IR verifier only prints; this puts what it prints on the file's lines.
#pragma once

#include "backend/codegen/input.h"

#include <unordered_map>

namespace llvm {
class Instruction;
}

namespace wavelens::codegen {

using InstructionPlaces = std::unordered_map<const llvm::Instruction*, Range>;

/// Adds the verifier's errors and marks the definitions that have them. False if something else is broken.
bool verifyIr(std::string_view text, llvm::Module& module, const InstructionPlaces& places, Input& input);

/// LLVM's message about a use of an intrinsic, with the likely cause if that is a changed signature.
std::string withIntrinsicCause(std::string_view message, std::string_view intrinsic, llvm::Module& module);

} // namespace wavelens::codegen

// LLVM's machine verifier only prints; this puts what it prints on the file's lines.
#pragma once

#include "backend/codegen/input.h"

namespace llvm {
class MachineFunction;
}

namespace wavelens::codegen {

/// At most one error for each place. The instructions carry their places.
std::vector<Diagnostic> verifyMir(std::string_view text, const MirDocument& document,
                                  const llvm::MachineFunction& function);

/// A message of the MIR parser, with the likely cause if that is MIR of an older LLVM. `token` is what it
/// points at.
std::string withMirCause(std::string_view message, std::string_view token);

} // namespace wavelens::codegen

// Every diagnostic code, for checking the names that users type and for describing the codes to other tools.
#pragma once

#include <algorithm>
#include <string_view>

namespace wavelens {

struct DiagnosticCode {
  std::string_view name;
  std::string_view summary;
};

inline constexpr DiagnosticCode DiagnosticCodes[] = {
    {"llvm", "LLVM's assembler, parsers, verifiers or code generator object to the file"},
    {"compiler-crash", "LLVM crashed on the file"},
    {"limit", "The file passes one of the limits"},
    {"configuration", "An option in a comment, in .wavelens.json or in the settings is wrong"},
    {"target-unknown", "The GPU was guessed, or the file is not AMDGPU code"},
    {"scratch-too-small", "Less scratch is declared than the code needs"},
    {"scratch-over-limit", "An entry point needs more scratch than the GPU can give a wave"},
    {"backend-stack-too-small", ".backend_stack_size is below the need"},
    {"backend-stack-missing", "An entry point has no .backend_stack_size"},
    {"dynamic-stack-undeclared", "The stack is unbounded and the kernel does not say so"},
    {"metadata-mismatch", "The descriptor and the metadata differ"},
    {"kernarg-out-of-range", "A load reads past the declared kernel arguments"},
    {"git-pointer-clobbered", "The GIT pointer is overwritten before it is read"},
    {"wave-offset-clobbered", "The wave offset is overwritten before it is read"},
    {"wave-offset-missing", "Scratch is addressed without the wave offset"},
    {"srsrc-clobbered", "Part of the scratch descriptor is overwritten while it is needed"},
    {"flat-scratch-unset", "Scratch is accessed before FLAT_SCRATCH is set up"},
    {"stack-pointer-unset", "A callee uses s32 and nothing has set it"},
    {"stack-pointer-unbalanced", "s32 is not back at its value on entry"},
    {"register-budget", "An instruction uses a register past the declared count"},
    {"undefined-read", "A kernel reads a register that nothing has written"},
    {"missing-wait", "A register is used while a memory operation on it may be in flight"},
    {"hazard", "There are too few wait states between two instructions"},
};

inline bool isDiagnosticCode(std::string_view name) {
  return std::any_of(std::begin(DiagnosticCodes), std::end(DiagnosticCodes),
                     [&](const DiagnosticCode& code) { return code.name == name; });
}

} // namespace wavelens

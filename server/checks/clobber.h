// A write that destroyed something, found by walking back from the use that needed it.
#pragma once

#include "analysis/values.h"
#include "checks/checks.h"

namespace wavelens {

struct Clobber {
  InstructionId write = NoInstruction;
  Reg reg = Reg::Sgpr0;
  /// The instructions that read `reg` afterwards, expecting the old value.
  std::vector<InstructionId> readers;
};

/// Adds the fixes that apply: copying the input to a free SGPR first, and moving the SRSRC to a free four.
void offerInputFixes(const Checker& checker, const Function& function, const Clobber& clobber,
                     std::string_view input, Diagnostic& diagnostic);
void offerSrsrcFix(const Checker& checker, const Function& function, const Clobber& clobber,
                   Diagnostic& diagnostic);

} // namespace wavelens

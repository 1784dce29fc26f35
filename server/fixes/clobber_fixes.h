// Fixes that move a value out of a write's way. They rewrite code, so the engine tries each before offering
// it.
#pragma once

#include "analysis/clobbers.h"

namespace wavelens {

/// Adds the fixes that apply: copying the input to a free SGPR first, and moving the SRSRC to a free four.
void offerInputFixes(const Function& function, const Clobber& clobber, std::string_view input,
                     Diagnostic& diagnostic);
void offerSrsrcFix(const Function& function, const Clobber& clobber, Diagnostic& diagnostic);

} // namespace wavelens

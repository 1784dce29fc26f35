// Waits, hazards and races in compiled code. The compiler takes care of its own instructions but cannot see
// into inline assembly, so a fault in which such an instruction takes part belongs to its `asm` statement.
#pragma once

#include "checks/checks.h"
#include "timing/counters.h"

namespace wavelens {

/// It has some, or calls a function that has.
bool runsInlineAssembly(const Function& function);
bool involvesInlineAssembly(const Function& function, InstructionId first, InstructionId second);

/// For a diagnostic on `second` that is caused by `first`: moves it into the text of the statement that holds
/// the second, else of the one that holds the first. It stays as it is if neither is inline assembly.
void blameStatement(const Checker& checker, Diagnostic& diagnostic, InstructionId first,
                    InstructionId second);

/// Notes the first load whose result the compiler reads after a later statement has waited for it, with
/// nothing to keep that read after the wait.
void noteUntiedWait(const Checker& checker);

/// For the end of the first's statement, where it is not known how many operations will follow: a wait that
/// leaves none in flight on the counters of `needed`.
timing::Wait drained(const timing::Wait& needed);

/// Puts `before` ahead of the second if that is inline assembly, else `atEnd` at the end of the first's
/// statement.
std::optional<Fix> fixInStatement(const Function& function, InstructionId first, InstructionId second,
                                  const std::vector<std::string>& before,
                                  const std::vector<std::string>& atEnd);

} // namespace wavelens

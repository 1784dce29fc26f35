// Raising declared register counts, for the fixes that need more registers.
#pragma once

#include "checks/checks.h"
#include "checks/setting_edits.h"

namespace wavelens {

/// Makes room for `count` numbered SGPRs, in the descriptor and in the metadata.
void raiseSgprCount(const Checker& checker, const Function& function, unsigned count, SettingEdits& edits);

} // namespace wavelens

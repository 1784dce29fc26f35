// Waits as people write them, in assembly and in MIR.
#pragma once

#include "timing/counters.h"

namespace wavelens::timing {

/// The instructions that make up a wait: one before GFX12, and from there one for each counter or pair.
std::vector<std::string> spellWait(const Code& code, const Counters& counters, const Wait& wait, bool asMir);

/// The text of the wait `id`, changed so that it also waits for `needed`. Nothing if it cannot say as much.
std::optional<std::string> tightenedWait(const Code& code, const Counters& counters, InstructionId id,
                                         const Wait& needed, bool asMir);

} // namespace wavelens::timing

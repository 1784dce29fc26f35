// Waits as people write them, in assembly and in MIR.
#pragma once

#include "timing/counters.h"

namespace wavelens {

/// The instructions that make up a wait: one before GFX12, and from there one for each counter or pair.
std::vector<std::string> spellWait(const timing::FunctionBody& body, const timing::Counters& counters,
                                   const timing::Wait& wait, bool asMir);

/// The text of the wait `id`, changed so that it also waits for `needed`. Nothing if it cannot say as much.
std::optional<std::string> tightenedWait(const timing::FunctionBody& body, const timing::Counters& counters,
                                         InstructionId id, const timing::Wait& needed, bool asMir);

/// Tightens the nearest wait on these counters that has none of their operations between it and `use`, or any
/// wait just before `use`. No path joins after `straightFrom`.
std::optional<Fix> tighteningBefore(const timing::FunctionBody& body, const timing::Counters& counters,
                                    InstructionId use, InstructionId straightFrom,
                                    const timing::Wait& needed);

} // namespace wavelens

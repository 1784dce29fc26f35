// What a kernel's text and the user's options say of its launch.
#pragma once

#include "analysis/entry_state.h"
#include "workgroup/workgroup.h"

namespace wavelens::workgroup {

/// The launch that is stated, or else the likeliest ones, the best guess first.
std::vector<Launch> launchesOf(const Function& kernel, bool readsOtherIds);

/// How many of the work-item ids X, Y and Z the kernel is given.
unsigned enabledIds(const Function& kernel);

/// The bytes behind the kernarg pointer or the dispatch pointer that the launch decides, by their offsets.
std::map<std::int64_t, std::uint8_t> knownBytesBehind(const Function& kernel, Input pointer,
                                                      const Launch& launch);
/// One of the SGPRs that arguments are preloaded into.
std::optional<std::uint32_t> preloadedArgument(const Function& kernel, const Launch& launch, unsigned word);

} // namespace wavelens::workgroup

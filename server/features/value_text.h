// A value of the analysis in words.
#pragma once

#include "analysis/analysis.h"
#include "analysis/value.h"

namespace wavelens {

/// "kernarg pointer, low half", "SRSRC word 2", "s32 on entry + 64"; plain text, and empty if it is unknown.
std::string describeValue(const Analysis& analysis, const Function& function, Value value);

/// For consecutive registers that hold one thing between them, such as "kernarg pointer"; else empty.
std::string describeWhole(const Analysis& analysis, const Function& function, std::span<const Value> words);

} // namespace wavelens

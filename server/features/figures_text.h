// Sentences that more than one hover on figures uses. All give Markdown.
#pragma once

#include "analysis/occupancy.h"
#include "analysis/register_counts.h"

namespace wavelens {

/// "36 bytes" or "at least 36 bytes", in bold.
std::string stackAmount(const Function& function, std::uint64_t bytes);
/// The deepest path, what makes it a lower bound, and LLVM's figure where it differs; a paragraph each.
std::string stackReasons(const Analysis& analysis, const Function& function);
/// Where the own frame's size comes from.
std::string frameSource(const Analysis& analysis, const Function& function);
/// "12 VGPRs", with LLVM's count where it differs.
std::string registerAmount(const Function& function, RegisterFile file);
std::string occupancyText(const Occupancy& occupancy);

} // namespace wavelens

// A function's spills and its register peak, for `report` and for JSON.
#pragma once

#include "cli/json_text.h"
#include "cli/output.h"

namespace wavelens::cli {

/// Each line with its label. None for a function that does not spill.
std::vector<std::pair<std::string_view, std::string>> spillLines(const Function& function);

Json spillsToJson(const Function& function);
Json peakToJson(const Checked& checked, const Function& function);
/// Where the function starts in its source.
Json sourceToJson(const Checked& checked, const Function& function);

} // namespace wavelens::cli

// One entry of `files` in the JSON that scripts rely on.
#pragma once

#include "cli/json_text.h"
#include "cli/output.h"

namespace wavelens::cli {

/// Only a report has the figures that take long to work out.
Json jsonOf(const Checked& checked, bool isReport);

} // namespace wavelens::cli

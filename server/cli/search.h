// The files in a folder that may hold AMDGPU code.
#pragma once

#include "cli/input.h"

namespace wavelens::cli {

/// In the order of their paths. It passes over hidden entries, and follows no link to a folder.
std::vector<Input> search(const std::string& folder);

} // namespace wavelens::cli

// The work of a worker on a binary file: down through archives, host files and wrappers to the GPU's code.
#pragma once

#include "backend/container/container.h"
#include "backend/container/finder.h"

namespace wavelens::container {

void findMembers(std::string_view file, Finder& finder);

/// Throws Damaged.
Contents readMember(std::string_view file, const Member& member);

} // namespace wavelens::container

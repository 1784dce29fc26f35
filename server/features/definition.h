// Where a name is defined; for a register, the writes that reach it; for an include, the file.
#pragma once

#include "features/subject.h"

namespace wavelens {

std::vector<Place> findDefinitions(const Subject& subject, Offset offset);

} // namespace wavelens

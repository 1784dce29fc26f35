// Joins the programs of a module's parts into one.
#pragma once

#include "backend/codegen/compiled_part.h"

namespace wavelens::codegen {

/// `reusable` is what the next compile may take parts from.
Program link(const SourceRef& file, const Outline& outline, const std::vector<PartRef>& parts,
             std::vector<PartRef> reusable);

} // namespace wavelens::codegen

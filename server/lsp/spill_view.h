// The part of `wavelens/functionResources` that says why a function spills.
#pragma once

#include "lsp/session.h"

namespace wavelens::lsp {

/// Null for a function that spills nothing and has no source lines.
json::Value toSpills(const Session& session, const Query& query, const Function& function);

} // namespace wavelens::lsp

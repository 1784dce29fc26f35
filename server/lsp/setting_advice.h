// Some messages tell the user to pass an option. An editor has no command line, so there they name the
// setting, and come with fixes that write it.
#pragma once

#include "features/workspace.h"
#include "lsp/session.h"

namespace wavelens::lsp {

std::string inEditorsWords(std::string message);
/// For an include that is not found, and for a symbol that is not defined.
std::vector<QuickFix> settingFixes(const Session& session, const Workspace& workspace, const Query& query,
                                   const Diagnostic& diagnostic);

} // namespace wavelens::lsp

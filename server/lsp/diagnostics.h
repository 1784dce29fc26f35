// Diagnostics and their quick fixes, as the protocol spells them.
#pragma once

#include "lsp/session.h"

namespace wavelens::lsp {

/// The parameters of textDocument/publishDiagnostics as JSON text; without a snapshot, they clear the
/// document's.
std::string publishedDiagnostics(const Session& session, const Document& document);
/// The parameters of wavelens/analysed.
json::Value analysedNotice(const Session& session, const Document& document);

/// `moreFixes` lives as long as the session.
void registerCodeActions(Session& session, const std::vector<FixSource>& moreFixes);

} // namespace wavelens::lsp

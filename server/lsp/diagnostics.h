// Diagnostics and their quick fixes, as the protocol spells them.
#pragma once

#include "lsp/session.h"

namespace wavelens::lsp {

using FixSource = std::function<std::vector<Fix>(const Query&, const Diagnostic&)>;

/// The parameters of textDocument/publishDiagnostics as JSON text; without a snapshot, they clear the
/// document's.
std::string publishedDiagnostics(const Session& session, const Document& document);
/// The parameters of wavelens/analysed.
json::Value analysedNotice(const Document& document);

json::Value codeActionCapability();
json::Value codeActions(const Session& session, const Query& query, const std::vector<FixSource>& moreFixes);

} // namespace wavelens::lsp

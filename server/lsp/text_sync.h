// From the protocol's notices of opened and edited documents to texts.
#pragma once

#include "engine/engine.h"
#include "lsp/document.h"
#include "lsp/protocol.h"

namespace wavelens::lsp {

struct Revision {
  SourceRef before;
  SourceRef after;
  TextChange change;
};

/// Both throw InvalidParams.
Document openedDocument(const json::Object& params);
/// All the changes of one notice, as one.
Revision revisionOf(const Document& document, const json::Object& params);
std::int64_t versionIn(const json::Object& params);

/// Adds what the scheme of a document that is not on disk implies.
void applyScheme(Request& request);

} // namespace wavelens::lsp

// The requests that follow a name: definitions, references, highlights, rename, links and calls.
#include "features/call_hierarchy.h"
#include "features/definition.h"
#include "features/document_links.h"
#include "features/references.h"
#include "features/rename.h"
#include "lsp/feature_handlers.h"

namespace wavelens::lsp {
namespace {

json::Value locations(Answer& answer, const std::vector<Place>& places) {
  return toArray(places, [&](const Place& place) { return answer.location(place); });
}

json::Value definition(Answer& answer) {
  return locations(answer, findDefinitions(answer.subject, answer.query.offset()));
}

json::Value references(Answer& answer) {
  const json::Value* flag = lookUp(answer.query.params, "context.includeDeclaration");
  return locations(answer, findReferences(answer.subject, answer.query.offset(),
                                          flag && flag->getAsBoolean().value_or(false)));
}

json::Value highlights(Answer& answer) {
  constexpr int Read = 2;
  constexpr int Write = 3;
  return toArray(findHighlights(answer.subject, answer.query.offset()), [&](const Highlight& highlight) {
    return json::Object{{"range", answer.range(highlight.range)},
                        {"kind", highlight.isWritten ? Write : Read}};
  });
}

Renaming unlessRefused(Renaming renaming) {
  if (!renaming.refusal.empty())
    throw RequestError{RequestError::Code::Failed, json::fixUTF8(renaming.refusal)};
  return renaming;
}

json::Value prepareToRename(Answer& answer) {
  return answer.range(unlessRefused(prepareRename(answer.subject, answer.query.offset())).range);
}

json::Value rename(Answer& answer) {
  const std::string newName = stringAt(answer.query.params, "newName");
  std::map<std::string, json::Array> edits;
  for (const Replacement& replacement :
       unlessRefused(renameAt(answer.subject, answer.query.offset(), newName)).replacements)
    edits[replacement.place.file->path()].push_back(
        json::Object{{"range", answer.range(replacement.place)}, {"newText", replacement.text}});
  json::Object changes;
  for (auto& [path, list] : edits)
    changes[answer.session.uriOf(path)] = std::move(list);
  return json::Object{{"changes", std::move(changes)}};
}

json::Value links(Answer& answer) {
  return toArray(getDocumentLinks(answer.subject), [&](const DocumentLink& link) {
    return json::Object{{"range", answer.range(link.range)}, {"target", answer.session.uriOf(link.path)}};
  });
}

json::Value toItem(Answer& answer, const Callable& callable) {
  return json::Object{{"name", toText(callable.name)},
                      {"kind", toSymbolKind(callable.isMacro ? OutlineKind::Macro : OutlineKind::Function)},
                      {"detail", toText(std::string(fileNameOf(callable.file->path())))},
                      {"uri", answer.session.uriOf(callable.file->path())},
                      {"range", answer.range({callable.file, callable.range})},
                      {"selectionRange", answer.range({callable.file, callable.selection})}};
}

json::Value prepareCalls(Answer& answer) {
  const std::optional<Callable> callable = callableAt(answer.subject, answer.query.offset());
  return callable ? json::Value(json::Array{toItem(answer, *callable)}) : nullptr;
}

/// An item of the hierarchy may lie in a file that is not open.
json::Value calls(const Session& session, Workspace& workspace, const Query& query, bool isIncoming) {
  Document document = query.document;
  if (!document.file) {
    const std::string path = pathOfUri(stringAt(query.params, "item.uri"));
    document.file = query.files.read(path, query.settings.limits.fileBytes()).file;
    document.language = languageOfPath(path).value_or(Language::Assembly);
  }
  if (!document.file)
    return nullptr;
  Answer answer(session, workspace, query, document);
  const Offset offset = offsetAt(query.params, "item.selectionRange.start", *document.file);
  const std::optional<Callable> own = callableAt(answer.subject, offset);
  return toArray(
      (isIncoming ? incomingCalls : outgoingCalls)(answer.subject, offset), [&](const CallSites& sites) {
        const SourceRef& file = isIncoming ? sites.other.file : own->file;
        return json::Object{
            {isIncoming ? "from" : "to", toItem(answer, sites.other)},
            {"fromRanges", toArray(sites.ranges, [&](Range range) { return answer.range({file, range}); })}};
      });
}

} // namespace

void registerNavigation(const FeatureRegistry& registry) {
  registry.on("textDocument/definition", definition);
  registry.on("textDocument/references", references);
  registry.on("textDocument/documentHighlight", highlights);
  registry.on("textDocument/prepareRename", prepareToRename);
  registry.on("textDocument/rename", rename);
  registry.on("textDocument/documentLink", links);
  registry.on("textDocument/prepareCallHierarchy", prepareCalls);
  Session& session = registry.session;
  for (const bool isIncoming : {true, false})
    session.onRequest(isIncoming ? "callHierarchy/incomingCalls" : "callHierarchy/outgoingCalls",
                      Needs::Nothing,
                      [&session, workspace = registry.workspace, isIncoming](const Query& query) {
                        return calls(session, *workspace, query, isIncoming);
                      });

  json::Object& capabilities = session.capabilities();
  for (const char* provider :
       {"definitionProvider", "referencesProvider", "documentHighlightProvider", "callHierarchyProvider"})
    capabilities[provider] = true;
  capabilities["documentLinkProvider"] = json::Object{};
  capabilities["renameProvider"] = session.clientSupports("textDocument.rename.prepareSupport")
                                       ? json::Value(json::Object{{"prepareProvider", true}})
                                       : true;
}

} // namespace wavelens::lsp

// The requests that follow a name: definitions, references, highlights, rename, links and calls.
#include "features/call_hierarchy.h"
#include "features/definition.h"
#include "features/document_links.h"
#include "features/references.h"
#include "features/rename.h"
#include "lsp/feature_handlers.h"

namespace wavelens::lsp {
namespace {

JsonText locations(Answer& answer, const std::vector<Place>& places) {
  return toList(places, [&](const Place& place) { return answer.location(place); });
}

JsonText definition(Answer& answer) {
  return locations(answer, findDefinitions(answer.subject, answer.query.offset()));
}

JsonText references(Answer& answer) {
  const json::Value* flag = lookUp(answer.query.params, "context.includeDeclaration");
  return locations(answer, findReferences(answer.subject, answer.query.offset(),
                                          flag && flag->getAsBoolean().value_or(false)));
}

JsonText highlights(Answer& answer) {
  constexpr int Read = 2;
  constexpr int Write = 3;
  return toList(findHighlights(answer.subject, answer.query.offset()), [&](const Highlight& highlight) {
    return json::Object{{"range", answer.range(highlight.range)},
                        {"kind", highlight.isWritten ? Write : Read}};
  });
}

Renaming unlessRefused(Renaming renaming) {
  if (!renaming.refusal.empty())
    throw RequestError{RequestError::Code::Failed, json::fixUTF8(renaming.refusal)};
  return renaming;
}

JsonText prepareToRename(Answer& answer) {
  return toJson(answer.range(unlessRefused(prepareRename(answer.subject, answer.query.offset())).range));
}

JsonText rename(Answer& answer) {
  const std::string newName = stringAt(answer.query.params, "newName");
  std::map<std::string, std::vector<Replacement>> byFile;
  for (Replacement& replacement :
       unlessRefused(renameAt(answer.subject, answer.query.offset(), newName)).replacements)
    byFile[replacement.place.file->path()].push_back(std::move(replacement));
  const auto toEdit = [&](const Replacement& edit) {
    return json::Object{{"range", answer.range(edit.place)}, {"newText", edit.text}};
  };
  return written([&](json::OStream& out) {
    out.object([&] {
      out.attributeObject("changes", [&] {
        for (const auto& [path, edits] : byFile) {
          out.attributeBegin(answer.session.uriOf(path));
          writeList(out, edits, toEdit);
          out.attributeEnd();
        }
      });
    });
  });
}

JsonText links(Answer& answer) {
  return toList(getDocumentLinks(answer.subject), [&](const DocumentLink& link) {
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

JsonText prepareCalls(Answer& answer) {
  const std::optional<Callable> callable = callableAt(answer.subject, answer.query.offset());
  return toJson(callable ? json::Value(json::Array{toItem(answer, *callable)}) : nullptr);
}

/// An item of the hierarchy may lie in a file that is not open.
JsonText calls(const Session& session, Workspace& workspace, const Query& query, bool isIncoming) {
  Document document = query.document;
  if (!document.file) {
    const std::string path = pathOfUri(stringAt(query.params, "item.uri"));
    document.file = query.files.read(path, query.settings.limits.fileBytes()).file;
    document.language = languageOfPath(path).value_or(Language::Assembly);
  }
  if (!document.file)
    return toJson(nullptr);
  Answer answer(session, workspace, query, document);
  const Offset offset = offsetAt(query.params, "item.selectionRange.start", *document.file);
  const std::optional<Callable> own = callableAt(answer.subject, offset);
  return written([&](json::OStream& out) {
    out.array([&] {
      for (const CallSites& sites : (isIncoming ? incomingCalls : outgoingCalls)(answer.subject, offset))
        out.object([&] {
          out.attribute(isIncoming ? "from" : "to", toItem(answer, sites.other));
          out.attributeBegin("fromRanges");
          writeList(out, sites.ranges, [&](Range range) {
            return answer.range({isIncoming ? sites.other.file : own->file, range});
          });
          out.attributeEnd();
        });
    });
  });
}

} // namespace

void registerNavigation(const FeatureRegistry& registry) {
  registry.on("textDocument/definition", definition);
  registry.onAcrossFiles("textDocument/references", references);
  registry.on("textDocument/documentHighlight", highlights);
  registry.on("textDocument/prepareRename", prepareToRename);
  registry.onAcrossFiles("textDocument/rename", rename);
  registry.on("textDocument/documentLink", links);
  registry.on("textDocument/prepareCallHierarchy", prepareCalls);
  Session& session = registry.session;
  for (const bool isIncoming : {true, false})
    session.onSerialisedRequest(isIncoming ? "callHierarchy/incomingCalls" : "callHierarchy/outgoingCalls",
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

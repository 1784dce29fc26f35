// The requests that follow a name: definitions, references, highlights, rename, links and calls.
#include "features/call_hierarchy.h"
#include "features/definition.h"
#include "features/document_links.h"
#include "features/references.h"
#include "features/rename.h"
#include "lsp/feature_handlers.h"
#include "text/demangle.h"

namespace wavelens::lsp {
namespace {

JsonText locations(FeatureContext& context, const std::vector<Place>& places) {
  return toList(places, [&](const Place& place) { return context.location(place); });
}

JsonText definition(FeatureContext& context) {
  return locations(context, findDefinitions(context.subject, context.query.offset()));
}

JsonText references(FeatureContext& context) {
  const json::Value* flag = lookUp(context.query.params, "context.includeDeclaration");
  return locations(context, findReferences(context.subject, context.query.offset(),
                                           flag && flag->getAsBoolean().value_or(false)));
}

JsonText highlights(FeatureContext& context) {
  constexpr int Read = 2;
  constexpr int Write = 3;
  return toList(findHighlights(context.subject, context.query.offset()), [&](const Highlight& highlight) {
    return json::Object{{"range", context.range(highlight.range)},
                        {"kind", highlight.isWritten ? Write : Read}};
  });
}

Renaming unlessRefused(Renaming renaming) {
  if (!renaming.refusal.empty())
    throw RequestError{RequestError::Code::Failed, json::fixUTF8(renaming.refusal)};
  return renaming;
}

JsonText prepareToRename(FeatureContext& context) {
  return toJson(context.range(unlessRefused(prepareRename(context.subject, context.query.offset())).range));
}

JsonText rename(FeatureContext& context) {
  const std::string newName = stringAt(context.query.params, "newName");
  std::map<std::string, std::vector<Replacement>> byFile;
  for (Replacement& replacement :
       unlessRefused(renameAt(context.subject, context.query.offset(), newName)).replacements)
    byFile[replacement.place.file->path()].push_back(std::move(replacement));
  const auto toEdit = [&](const Replacement& edit) {
    return json::Object{{"range", context.range(edit.place)}, {"newText", edit.text}};
  };
  return written([&](json::OStream& out) {
    out.object([&] {
      out.attributeObject("changes", [&] {
        for (const auto& [path, edits] : byFile) {
          out.attributeBegin(context.session.uriOf(path));
          writeList(out, edits, toEdit);
          out.attributeEnd();
        }
      });
    });
  });
}

JsonText links(FeatureContext& context) {
  return toList(getDocumentLinks(context.subject), [&](const DocumentLink& link) {
    return json::Object{{"range", context.range(link.range)}, {"target", context.session.uriOf(link.path)}};
  });
}

json::Value toItem(FeatureContext& context, const Callable& callable) {
  return json::Object{{"name", toText(shortName(callable.name))},
                      {"kind", toSymbolKind(context.session, "textDocument.documentSymbol",
                                            callable.isMacro ? OutlineKind::Macro : OutlineKind::Function)},
                      {"detail", toText(std::string(fileNameOf(callable.file->path())))},
                      {"uri", context.session.uriOf(callable.file->path())},
                      {"range", context.range({callable.file, callable.range})},
                      {"selectionRange", context.range({callable.file, callable.selection})}};
}

JsonText prepareCalls(FeatureContext& context) {
  const std::optional<Callable> callable = callableAt(context.subject, context.query.offset());
  return toJson(callable ? json::Value(json::Array{toItem(context, *callable)}) : nullptr);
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
  FeatureContext context(session, workspace, query, document);
  const Offset offset = offsetAt(query.params, "item.selectionRange.start", *document.file);
  const std::optional<Callable> own = callableAt(context.subject, offset);
  return written([&](json::OStream& out) {
    out.array([&] {
      for (const CallSites& sites : (isIncoming ? incomingCalls : outgoingCalls)(context.subject, offset))
        out.object([&] {
          out.attribute(isIncoming ? "from" : "to", toItem(context, sites.other));
          out.attributeBegin("fromRanges");
          writeList(out, sites.ranges, [&](Range range) {
            return context.range({isIncoming ? sites.other.file : own->file, range});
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
  registry.onWholeWorkspace("textDocument/prepareRename", prepareToRename);
  registry.onWholeWorkspace("textDocument/rename", rename);
  registry.on("textDocument/documentLink", links);
  registry.on("textDocument/prepareCallHierarchy", prepareCalls);
  Session& session = registry.session;
  for (const bool isIncoming : {true, false})
    session.onSerialisedRequest(isIncoming ? "callHierarchy/incomingCalls" : "callHierarchy/outgoingCalls",
                                Prerequisite::Nothing,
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

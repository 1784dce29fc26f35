// Ties the workspace's index to the session: the events that it follows, and the requests that it answers.
#include "lsp/feature_handlers.h"
#include "lsp/setting_advice.h"

namespace wavelens::lsp {
namespace {

constexpr std::size_t MostSymbols = 500;

JsonText workspaceSymbols(const Session& session, const Workspace& workspace, const Query& query) {
  return toList(
      workspace.search(stringAt(query.params, "query"), MostSymbols), [&](const FoundSymbol& found) {
        const json::Value range =
            json::Object{{"start", toPosition(found.symbol.begin)}, {"end", toPosition(found.symbol.end)}};
        return json::Object{{"name", toText(found.symbol.name)},
                            {"kind", toSymbolKind(session, "workspace.symbol", found.symbol.kind)},
                            {"location", json::Object{{"uri", session.uriOf(found.path)}, {"range", range}}}};
      });
}

} // namespace

void registerWorkspace(const FeatureRegistry& registry) {
  Session& session = registry.session;
  const std::shared_ptr<WorkspaceIndexer>& indexer = registry.indexer;
  const auto update = [indexer](const Document& document) { indexer->update({document.file->path()}); };
  session.listen(
      {.initialized = [indexer] { indexer->scanFolders(); },
       .opened = update,
       .saved = update,
       .closed = update,
       .filesChanged = [indexer](const std::vector<std::string>& paths) { indexer->update(paths); },
       .settingsChanged = [indexer] { indexer->scanFolders(); },
       .stopping = [indexer] { indexer->stop(); }});
  session.findIncludersWith([indexer](const std::string& path) { return indexer->includerOf(path); });
  session.addFixes(
      [&session, workspace = registry.workspace](const Query& query, const Diagnostic& diagnostic) {
        return settingFixes(session, *workspace, query, diagnostic);
      });
  session.onSerialisedRequest("workspace/symbol", Prerequisite::Nothing,
                              [&session, workspace = registry.workspace, indexer](const Query& query) {
                                indexer->summariseOpenDocuments();
                                return workspaceSymbols(session, *workspace, query);
                              });
  session.capabilities()["workspaceSymbolProvider"] = true;
}

} // namespace wavelens::lsp

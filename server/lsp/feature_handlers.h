// What the handlers of the language features share: the way from a request to its subject, and from offsets
// to the protocol's places.
#pragma once

#include "features/subject.h"
#include "lsp/workspace_indexer.h"
#include "syntax/columns.h"

namespace wavelens::lsp {

/// A result that is already written out. A json::Object takes kilobytes, so a list of thousands is never held
/// as values.
using JsonText = std::string;

/// What a handler works with: the request, the document that it is about, and the means to turn offsets into
/// the protocol's positions.
class FeatureContext {
public:
  FeatureContext(const Session& session, Workspace& workspace, const Query& query, const Document& document);

  json::Value position(Offset offset) { return position(subject.index().source(), offset); }
  json::Value range(Range range) { return this->range({subject.index().source(), range}); }
  json::Value range(const Place& place);
  json::Value location(const Place& place);
  Position positionOf(const SourceRef& file, Offset offset) {
    return columns_.try_emplace(file, *file).first->second.position(offset);
  }

  const Session& session;
  const Query& query;
  const Subject subject;

private:
  json::Value position(const SourceRef& file, Offset offset);

  std::map<SourceRef, Columns> columns_;
};

class FeatureRegistry {
public:
  explicit FeatureRegistry(Session& session) : session(session) {}

  /// For a request about an open document.
  void on(std::string method, JsonText (*answer)(FeatureContext&),
          Prerequisite prerequisite = Prerequisite::Text) const;

  /// The same, for one that must see the unsaved texts of other documents.
  void onAcrossFiles(std::string method, JsonText (*answer)(FeatureContext&)) const;

  /// The same, for one that must not miss any file that uses the name at its position.
  void onWholeWorkspace(std::string method, JsonText (*answer)(FeatureContext&)) const;

  Session& session;
  const std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>();
  const std::shared_ptr<WorkspaceIndexer> indexer = std::make_shared<WorkspaceIndexer>(session, workspace);
};

template <typename Items, typename Convert>
json::Value toArray(const Items& items, Convert convert) {
  json::Array array;
  array.reserve(items.size());
  for (const auto& item : items)
    array.push_back(convert(item));
  return array;
}

JsonText written(const std::function<void(json::OStream&)>& write);
JsonText toJson(const json::Value& value);

template <typename Items, typename Convert>
void writeList(json::OStream& out, const Items& items, Convert convert) {
  out.array([&] {
    for (const auto& item : items)
      out.value(convert(item));
  });
}

template <typename Items, typename Convert>
JsonText toList(const Items& items, Convert convert) {
  return written([&](json::OStream& out) { writeList(out, items, convert); });
}

/// Text from a file, which may hold bytes that are not UTF-8.
json::Value toText(const std::string& text);
json::Value toPosition(Position position);
/// `capability` is where the editor lists the kinds that it knows: "textDocument.documentSymbol".
int toSymbolKind(const Session& session, std::string_view capability, OutlineKind kind);

/// Definitions, references, highlights, rename, links and the call hierarchy.
void registerNavigation(const FeatureRegistry& registry);
/// Completion and signature help.
void registerTyping(const FeatureRegistry& registry);
/// Hover, outline, folding, colours, lenses and hints.
void registerDisplay(const FeatureRegistry& registry);
/// Keeps the workspace's summaries in step with the disk and the open documents, and answers for them.
void registerWorkspace(const FeatureRegistry& registry);

} // namespace wavelens::lsp

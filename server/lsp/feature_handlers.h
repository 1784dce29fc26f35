// What the handlers of the language features share: the way from a request to its subject, and from offsets
// to the protocol's places.
#pragma once

#include "features/subject.h"
#include "lsp/session.h"
#include "syntax/columns.h"

namespace wavelens::lsp {

/// One request being answered.
class Answer {
public:
  Answer(const Session& session, Workspace& workspace, const Query& query, const Document& document);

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
  FeatureRegistry(Session& session, std::shared_ptr<Workspace> workspace)
      : session(session), workspace(std::move(workspace)) {}

  /// For a request about an open document.
  void on(std::string method, json::Value (*answer)(Answer&), Needs needs = Needs::Text) const;

  Session& session;
  const std::shared_ptr<Workspace> workspace;
};

template <typename Items, typename Convert>
json::Value toArray(const Items& items, Convert convert) {
  json::Array array;
  array.reserve(items.size());
  for (const auto& item : items)
    array.push_back(convert(item));
  return array;
}

/// Text from a file, which may hold bytes that are not UTF-8.
json::Value toText(const std::string& text);
json::Value toPosition(Position position);
int toSymbolKind(OutlineKind kind);

/// Definitions, references, highlights, rename, links and the call hierarchy.
void registerNavigation(const FeatureRegistry& registry);
/// Completion and signature help.
void registerTyping(const FeatureRegistry& registry);
/// Hover, outline, folding, colours, lenses and hints.
void registerDisplay(const FeatureRegistry& registry);
/// Keeps the workspace's summaries in step with the disk and the open documents, and answers for them.
void registerWorkspace(const FeatureRegistry& registry);

} // namespace wavelens::lsp

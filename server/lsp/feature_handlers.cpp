#include "lsp/feature_handlers.h"

namespace wavelens::lsp {

FeatureContext::FeatureContext(const Session& session, Workspace& workspace, const Query& query,
                               const Document& document)
    : session(session), query(query), subject(workspace, query.files, document.file, document.language,
                                              document.snapshot, query.settings.fallback) {}

json::Value FeatureContext::position(const SourceRef& file, Offset offset) {
  return toPosition(positionOf(file, offset));
}

json::Value FeatureContext::range(const Place& place) {
  json::Object range;
  range["start"] = position(place.file, place.range.begin);
  range["end"] = position(place.file, place.range.end);
  return range;
}

json::Value FeatureContext::location(const Place& place) {
  json::Object location;
  location["uri"] = session.uriOf(place.file->path());
  location["range"] = range(place);
  return location;
}

void FeatureRegistry::on(std::string method, JsonText (*answer)(FeatureContext&),
                         Prerequisite prerequisite) const {
  session.onSerialisedRequest(std::move(method), prerequisite,
                              [&session = session, workspace = workspace, answer](const Query& query) {
                                FeatureContext context(session, *workspace, query, query.document);
                                return answer(context);
                              });
}

void FeatureRegistry::onAcrossFiles(std::string method, JsonText (*answer)(FeatureContext&)) const {
  session.onSerialisedRequest(
      std::move(method), Prerequisite::Text, [registry = *this, answer](const Query& query) {
        registry.indexer->summariseOpenDocuments();
        FeatureContext context(registry.session, *registry.workspace, query, query.document);
        return answer(context);
      });
}

JsonText written(const std::function<void(json::OStream&)>& write) {
  JsonText text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream);
  write(out);
  return text;
}

JsonText toJson(const json::Value& value) {
  return written([&](json::OStream& out) { out.value(value); });
}

json::Value toText(const std::string& text) { return json::isUTF8(text) ? text : json::fixUTF8(text); }

json::Value toPosition(Position position) {
  return json::Object{{"line", position.line}, {"character", position.column}};
}

int toSymbolKind(OutlineKind kind) {
  enum SymbolKind : std::uint8_t {
    Method = 6,
    Interface = 11,
    Function = 12,
    Variable = 13,
    Constant = 14,
    Object = 19,
    Key = 20,
    Struct = 23
  };
  switch (kind) {
  case OutlineKind::Function:
    return Function;
  case OutlineKind::Declaration:
    return Interface;
  case OutlineKind::Label:
    return Key;
  case OutlineKind::Macro:
    return Method;
  case OutlineKind::Constant:
    return Constant;
  case OutlineKind::Variable:
    return Variable;
  case OutlineKind::Type:
    return Struct;
  case OutlineKind::Block:
    break;
  }
  return Object;
}

void registerFeatures(Session& session) {
  const FeatureRegistry registry(session);
  registerNavigation(registry);
  registerTyping(registry);
  registerDisplay(registry);
  registerWorkspace(registry);
}

} // namespace wavelens::lsp

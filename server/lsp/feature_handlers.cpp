#include "lsp/feature_handlers.h"

#include "features/names.h"
#include "text/strings.h"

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

void FeatureRegistry::onWholeWorkspace(std::string method, JsonText (*answer)(FeatureContext&)) const {
  session.onSerialisedRequest(
      std::move(method), Prerequisite::Text, [registry = *this, answer](const Query& query) {
        const FeatureContext before(registry.session, *registry.workspace, query, query.document);
        // What is no name yet may be a macro of an includer that is not known yet.
        if (const std::optional<Name> name = nameAt(before.subject, query.offset());
            name ? canReachOtherFiles(before.subject, *name) : query.document.language == Language::Assembly)
          registry.indexer->scanAndWait(query.cancellation);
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

int toSymbolKind(const Session& session, std::string_view capability, OutlineKind kind) {
  enum SymbolKind : std::uint8_t {
    Namespace = 3,
    Class = 5,
    Field = 8,
    Method = 6,
    Interface = 11,
    Function = 12,
    Variable = 13,
    Constant = 14,
    Object = 19,
    Key = 20,
    Struct = 23
  };
  // An editor that lists none knows only the first 18. One that lists some copes with any.
  const bool knowsAll = session.clientCapability(concat(capability, ".symbolKind.valueSet"));
  switch (kind) {
  case OutlineKind::Function:
    return Function;
  case OutlineKind::Declaration:
    return Interface;
  case OutlineKind::Label:
    return knowsAll ? Key : Field;
  case OutlineKind::Macro:
    return Method;
  case OutlineKind::Constant:
    return Constant;
  case OutlineKind::Variable:
    return Variable;
  case OutlineKind::Type:
    return knowsAll ? Struct : Class;
  case OutlineKind::Block:
    break;
  }
  return knowsAll ? Object : Namespace;
}

void registerFeatures(Session& session) {
  const FeatureRegistry registry(session);
  registerNavigation(registry);
  registerTyping(registry);
  registerDisplay(registry);
  registerWorkspace(registry);
}

} // namespace wavelens::lsp

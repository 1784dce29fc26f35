// The requests that show something in or beside the text: hover, outline, folding, colours, lenses and hints.
#include "features/code_lens.h"
#include "features/folding.h"
#include "features/hover.h"
#include "features/inlay_hints.h"
#include "features/loop_lens.h"
#include "features/semantic_tokens.h"
#include "lsp/feature_handlers.h"
#include "text/demangle.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens::lsp {
namespace {

constexpr std::string_view OutlineCapability = "textDocument.documentSymbol";

/// The editor lists its formats with the preferred one first.
bool takesMarkdown(const Session& session) {
  const json::Value* formats = session.clientCapability("textDocument.hover.contentFormat");
  return formats && formats->getAsArray() && !formats->getAsArray()->empty() &&
         formats->getAsArray()->front() == "markdown";
}

JsonText hover(FeatureContext& context) {
  const std::optional<Hover> found = getHover(context.subject, context.query.offset());
  if (!found)
    return toJson(nullptr);
  const bool isMarkdown = takesMarkdown(context.session);
  json::Object contents{
      {"kind", isMarkdown ? "markdown" : "plaintext"},
      {"value", toText(isMarkdown ? found->markdown : markdown::toPlainText(found->markdown))}};
  return toJson(json::Object{{"contents", std::move(contents)}, {"range", context.range(found->range)}});
}

void writeSymbols(json::OStream& out, FeatureContext& context, const std::vector<OutlineItem>& items) {
  for (const OutlineItem& item : items)
    out.object([&] {
      out.attribute("name", toText(shortName(item.name)));
      out.attribute("detail", toText(item.detail));
      out.attribute("kind", toSymbolKind(context.session, OutlineCapability, item.kind));
      out.attribute("range", context.range(item.range));
      out.attribute("selectionRange", context.range(item.selection));
      if (!item.children.empty())
        out.attributeArray("children", [&] { writeSymbols(out, context, item.children); });
    });
}

void writeFlatSymbols(json::OStream& out, FeatureContext& context, const std::vector<OutlineItem>& items,
                      const std::string& container) {
  for (const OutlineItem& item : items) {
    out.object([&] {
      out.attribute("name", toText(shortName(item.name)));
      out.attribute("kind", toSymbolKind(context.session, OutlineCapability, item.kind));
      out.attribute("location", context.location({context.subject.index().source(), item.range}));
      if (!container.empty())
        out.attribute("containerName", toText(shortName(container)));
    });
    writeFlatSymbols(out, context, item.children, item.name);
  }
}

JsonText outline(FeatureContext& context) {
  const std::vector<OutlineItem> items = outlineOf(context.subject.index());
  const bool takesTree =
      context.session.clientSupports(concat(OutlineCapability, ".hierarchicalDocumentSymbolSupport"));
  return written([&](json::OStream& out) {
    out.array(
        [&] { takesTree ? writeSymbols(out, context, items) : writeFlatSymbols(out, context, items, ""); });
  });
}

JsonText folding(FeatureContext& context) {
  return toList(findFolds(context.subject.index()), [](const Fold& fold) {
    json::Object range{{"startLine", fold.firstLine}, {"endLine", fold.lastLine}};
    if (fold.isComment)
      range["kind"] = "comment";
    return range;
  });
}

/// In the order of SemanticToken::Kind, and of the bits below.
json::Value legend() {
  return json::Object{
      {"tokenTypes", json::Array{"function", "macro", "parameter", "variable", "label", "type", "decorator"}},
      {"tokenModifiers", json::Array{"definition", "defaultLibrary"}}};
}

JsonText semanticTokens(FeatureContext& context) {
  const SourceRef& file = context.subject.index().source();
  const Range range = context.query.params.get("range") ? context.query.range() : Range{0, ~0U};
  std::vector<std::uint32_t> data;
  Position last;
  for (const SemanticToken& token : getSemanticTokens(context.subject, range)) {
    const Position start = context.positionOf(file, token.range.begin);
    for (const std::uint32_t number :
         {start.line - last.line, start.column - (start.line == last.line ? last.column : 0),
          context.positionOf(file, token.range.end).column - start.column,
          static_cast<std::uint32_t>(token.kind),
          (token.isDefinition ? 1U : 0U) | (token.isBuiltin ? 2U : 0U)})
      data.push_back(number);
    last = start;
  }
  return concat("{\"data\":", toList(data, std::identity()), '}');
}

/// VS Code draws `$(name)` in a title as an icon, and a quoted symbol may hold that.
std::string withoutIcons(std::string title) {
  for (std::size_t at = 0; (at = title.find("$(", at)) != std::string::npos; at += 3)
    title.insert(at, "\\");
  return title;
}

JsonText codeLenses(FeatureContext& context) {
  if (!context.query.settings.codeLens)
    return toJson(json::Array{});
  // An editor that has a view of a function's figures names the command that opens it.
  const json::Value* offered = context.session.clientCapability("experimental.resourceViewCommand");
  const std::string command = offered ? offered->getAsString().value_or("").str() : "";
  std::vector<CodeLens> lenses = getCodeLenses(context.subject);
  if (context.query.settings.loopLens)
    std::ranges::move(getLoopLenses(context.subject), std::back_inserter(lenses));
  return toList(lenses, [&](const CodeLens& lens) {
    return json::Object{{"range", context.range(lens.range)},
                        {"command", json::Object{{"title", toText(withoutIcons(lens.title))},
                                                 {"command", command},
                                                 {"arguments", json::Array{context.query.document.uri,
                                                                           toText(lens.function)}}}}};
  });
}

JsonText inlayHints(FeatureContext& context) {
  const Settings::InlayHints& on = context.query.settings.inlayHints;
  return toList(getInlayHints(context.subject, context.query.range(),
                              {on.registers, on.kernelArguments, on.declaredSizes, on.liveRegisters,
                               on.memoryCosts, on.stalls}),
                [&](const InlayHint& hint) {
                  return json::Object{{"position", context.position(hint.offset)},
                                      {"label", toText(hint.label)},
                                      {"paddingLeft", true}};
                });
}

void refresh(Session& session, std::initializer_list<std::string> features) {
  for (const std::string& feature : features)
    if (session.clientSupports("workspace." + feature + ".refreshSupport"))
      session.request("workspace/" + feature + "/refresh", nullptr);
}

} // namespace

void registerDisplay(const FeatureRegistry& registry) {
  Session& session = registry.session;
  registry.on("textDocument/hover", hover);
  registry.on("textDocument/documentSymbol", outline);
  registry.on("textDocument/foldingRange", folding);
  registry.on("textDocument/semanticTokens/full", semanticTokens);
  registry.on("textDocument/semanticTokens/range", semanticTokens);
  // A lens that says "updating" must be asked for again, so an editor that cannot be told to gets a late
  // answer.
  registry.on("textDocument/codeLens", codeLenses,
              session.clientSupports("workspace.codeLens.refreshSupport") ? Prerequisite::Text
                                                                          : Prerequisite::Analysis);
  // Hints that went away at each key would make the lines jump.
  registry.on("textDocument/inlayHint", inlayHints, Prerequisite::Analysis);
  session.listen(
      {.analysed =
           [&session](const Document&) { refresh(session, {"codeLens", "inlayHint", "semanticTokens"}); },
       .settingsChanged = [&session] { refresh(session, {"codeLens", "inlayHint"}); }});

  json::Object& capabilities = session.capabilities();
  for (const char* provider :
       {"hoverProvider", "documentSymbolProvider", "foldingRangeProvider", "inlayHintProvider"})
    capabilities[provider] = true;
  capabilities["codeLensProvider"] = json::Object{};
  capabilities["semanticTokensProvider"] =
      json::Object{{"legend", legend()}, {"full", true}, {"range", true}};
}

} // namespace wavelens::lsp

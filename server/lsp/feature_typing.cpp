// The requests that help while typing: completion and signature help.
#include "features/completion.h"
#include "features/signature_help.h"
#include "lsp/feature_handlers.h"
#include "target/target_id.h"

namespace wavelens::lsp {
namespace {

int toCompletionKind(const Session& session, CompletionItem::Kind kind) {
  enum Protocol : std::uint8_t {
    Text = 1,
    Method = 2,
    Function = 3,
    Field = 5,
    Variable = 6,
    Property = 10,
    Keyword = 14,
    Snippet = 15,
    File = 17,
    Reference = 18,
    Folder = 19,
    EnumMember = 20,
    Struct = 22,
    Operator = 24
  };
  using Kind = CompletionItem::Kind;
  static const std::map<Kind, Protocol> Kinds{
      {Kind::Instruction, Operator}, {Kind::Keyword, Keyword}, {Kind::Register, Field},
      {Kind::Variable, Variable},    {Kind::Label, Reference}, {Kind::Function, Function},
      {Kind::Macro, Method},         {Kind::Key, Property},    {Kind::Type, Struct},
      {Kind::Value, EnumMember},     {Kind::File, File},       {Kind::Folder, Folder},
      {Kind::Snippet, Snippet}};
  // An editor that lists none knows only those up to Reference.
  const bool isKnown = Kinds.at(kind) <= Reference ||
                       session.clientCapability("textDocument.completion.completionItemKind.valueSet");
  return isKnown ? Kinds.at(kind) : Text;
}

JsonText completion(FeatureContext& context) {
  constexpr int SnippetFormat = 2;
  constexpr std::size_t FirstSortKey = 10000;
  const Completions completions = complete(context.subject, context.query.offset());
  const bool takesSnippets =
      context.session.clientSupports("textDocument.completion.completionItem.snippetSupport");
  const json::Value range = context.range(completions.replaced);
  std::size_t rank = FirstSortKey;
  const JsonText items = toList(completions.items, [&](const CompletionItem& item) {
    const bool isSnippet = takesSnippets && !item.snippet.empty();
    const std::string& insertion = item.insertion.empty() ? item.label : item.insertion;
    json::Object result{{"label", toText(item.label)},
                        {"kind", toCompletionKind(context.session, item.kind)},
                        {"sortText", std::to_string(rank++)}};
    result["textEdit"] =
        json::Object{{"range", range}, {"newText", toText(isSnippet ? item.snippet : insertion)}};
    if (isSnippet)
      result["insertTextFormat"] = SnippetFormat;
    if (!item.detail.empty())
      result["detail"] = toText(item.detail);
    if (!item.documentation.empty())
      result["documentation"] = item.documentation;
    return result;
  });
  return written([&](json::OStream& out) {
    out.object([&] {
      out.attribute("isIncomplete", completions.isIncomplete);
      out.attributeBegin("items");
      out.rawValue(items);
      out.attributeEnd();
    });
  });
}

json::Value toSignature(const Signature& signature, bool takesOffsets) {
  const SourceFile label("", signature.label);
  Columns columns(label);
  const auto toParameter = [&](const Signature::Parameter& parameter) {
    const json::Value name = takesOffsets ? json::Array{columns.position(parameter.range.begin).column,
                                                        columns.position(parameter.range.end).column}
                                          : toText(std::string(label.slice(parameter.range)));
    return json::Object{{"label", name}, {"documentation", parameter.documentation}};
  };
  return json::Object{{"label", toText(signature.label)},
                      {"documentation", signature.documentation},
                      {"parameters", toArray(signature.parameters, toParameter)}};
}

JsonText signatureHelp(FeatureContext& context) {
  const std::optional<SignatureHelp> help = getSignatureHelp(context.subject, context.query.offset());
  if (!help)
    return toJson(nullptr);
  const bool takesOffsets = context.session.clientSupports(
      "textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport");
  return toJson(
      json::Object{{"signatures", toArray(help->signatures,
                                          [&](const Signature& s) { return toSignature(s, takesOffsets); })},
                   {"activeSignature", help->activeSignature},
                   {"activeParameter", help->activeParameter}});
}

json::Value newKernel(Workspace& workspace, const Query& query) {
  const std::string cpu = stringAt(query.params, "cpu");
  if (!Gpu::isKnown(cpu))
    throw RequestError{RequestError::Code::InvalidParams, explainUnknownGpu(cpu)};
  const Subject empty(workspace, {}, std::make_shared<SourceFile>("new kernel", ""), Language::Assembly,
                      nullptr, {.triple = query.settings.fallback.triple, .cpu = cpu});
  return json::Object{{"snippet", kernelSnippet(empty).snippet}};
}

} // namespace

void registerTyping(const FeatureRegistry& registry) {
  registry.on("textDocument/completion", completion);
  registry.on("textDocument/signatureHelp", signatureHelp);
  registry.session.onRequest(
      "wavelens/newKernel", Prerequisite::Nothing,
      [workspace = registry.workspace](const Query& query) { return newKernel(*workspace, query); });
  json::Object& capabilities = registry.session.capabilities();
  // Not `:`, or the Enter after a label would accept a suggestion.
  capabilities["completionProvider"] =
      json::Object{{"triggerCharacters", json::Array{".", "%", "@", "$", "\\", "\"", "/"}}};
  capabilities["signatureHelpProvider"] = json::Object{{"triggerCharacters", json::Array{" ", ",", "("}}};
}

} // namespace wavelens::lsp

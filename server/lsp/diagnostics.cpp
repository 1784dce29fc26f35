// Diagnostics and their quick fixes, as the protocol spells them.
#include "lsp/diagnostics.h"

#include "engine/engine.h"
#include "lsp/setting_advice.h"
#include "program/fix_set.h"
#include "program/preprocessing.h"
#include "text/strings.h"

namespace wavelens::lsp {
namespace {

constexpr const char* QuickFixKind = "quickfix";
constexpr const char* FixAllKind = "source.fixAll.wavelens";
constexpr const char* ApplyEditCommand = "wavelens.applyEdit";

const SourceFile& fileOf(const Snapshot& snapshot, FileId id) {
  return id == CheckedFile ? *snapshot.file : *snapshot.program().files[id];
}

json::Value toLocation(const Session& session, const SourceLocation& source) {
  const json::Value start = json::Object{{"line", source.line - 1}, {"character", source.column - 1}};
  return json::Object{{"uri", session.uriOf(source.path)},
                      {"range", json::Object{{"start", start}, {"end", start}}}};
}

json::Value toDiagnostic(const Session& session, const Snapshot& snapshot, const Diagnostic& diagnostic) {
  json::Object result{{"range", toRange(*snapshot.file, diagnostic.range)},
                      {"severity", static_cast<int>(diagnostic.severity) + 1},
                      {"code", diagnostic.code},
                      {"source", "wavelens"},
                      {"message", inEditorsWords(diagnostic.message)}};
  json::Array related;
  for (const Related& item : diagnostic.related)
    related.push_back(json::Object{
        {"location", item.source
                         ? toLocation(session, *item.source)
                         : session.toLocation(fileOf(snapshot, item.location.file), item.location.range)},
        {"message", item.message}});
  if (!related.empty())
    result["relatedInformation"] = std::move(related);
  return result;
}

/// Editors dim what a hint with the tag Unnecessary covers.
void addInactiveText(const Session& session, const Snapshot& snapshot, json::OStream& out) {
  constexpr int Unnecessary = 1;
  const PreprocessedFile* file = preprocessedFile(snapshot.program(), CheckedFile);
  if (!file || !session.clientCapability("textDocument.publishDiagnostics.tagSupport"))
    return;
  for (const Range range : file->inactive)
    out.value(json::Object{{"range", toRange(*snapshot.file, range)},
                           {"severity", static_cast<int>(Severity::Hint) + 1},
                           {"source", "wavelens"},
                           {"tags", json::Array{Unnecessary}},
                           {"message", "the preprocessor leaves these lines out, so they are not checked"}});
}

json::Value toWorkspaceEdit(const Session& session, const Document& document,
                            const std::map<FileId, std::vector<Edit>>& editsByFile) {
  json::Object changes;
  json::Array documentChanges;
  const bool hasVersions = session.clientSupports("workspace.workspaceEdit.documentChanges");
  for (const auto& [id, edits] : editsByFile) {
    const SourceFile& file = fileOf(*document.snapshot, id);
    json::Array list;
    for (const Edit& edit : edits)
      list.push_back(toTextEdit(file, edit.location.range, withLineEndsOf(file, edit.text)));
    std::string uri = session.uriOf(file.path());
    if (!hasVersions) {
      changes[std::move(uri)] = std::move(list);
      continue;
    }
    // With a version, the editor refuses the edits once the text has moved on.
    const std::optional<Document> open = id == CheckedFile ? document : session.documentAt(file.path());
    json::Object identifier{{"uri", std::move(uri)},
                            {"version", open ? json::Value(open->version) : nullptr}};
    documentChanges.push_back(
        json::Object{{"textDocument", std::move(identifier)}, {"edits", std::move(list)}});
  }
  return hasVersions ? json::Object{{"documentChanges", std::move(documentChanges)}}
                     : json::Object{{"changes", std::move(changes)}};
}

const json::Array* listAt(const Query& query, std::string_view path) {
  const json::Value* value = lookUp(query.params, path);
  return value ? value->getAsArray() : nullptr;
}

bool isWanted(const json::Array* only, std::string_view kind) {
  return !only || llvm::any_of(*only, [&](const json::Value& item) {
    const llvm::StringRef wanted = item.getAsString().value_or("");
    return concat(kind, '.').starts_with(concat(wanted, '.'));
  });
}

/// Those on the lines of the request's range; first those that the editor names.
std::vector<const Diagnostic*> diagnosticsAt(const Query& query) {
  const SourceFile& file = *query.document.file;
  const Range asked = query.range();
  const Range lines{file.lineRange(file.lineOf(asked.begin)).begin,
                    file.lineRange(file.lineOf(asked.end)).end};
  std::vector<const Diagnostic*> found;
  for (const Diagnostic& diagnostic : query.document.snapshot->diagnostics)
    if (diagnostic.range.begin <= lines.end && lines.begin <= diagnostic.range.end)
      found.push_back(&diagnostic);
  std::set<std::string> named;
  if (const json::Array* items = listAt(query, "context.diagnostics"))
    for (const json::Value& item : *items)
      if (const json::Object* object = item.getAsObject())
        named.insert(object->getString("message").value_or("").str());
  std::stable_partition(found.begin(), found.end(), [&](const Diagnostic* diagnostic) {
    return named.contains(inEditorsWords(diagnostic->message));
  });
  return found;
}

void addQuickFixes(const Session& session, const Query& query, const Diagnostic& diagnostic,
                   const std::vector<FixSource>& moreFixes, json::Array& actions) {
  std::vector<QuickFix> fixes;
  fixes.reserve(diagnostic.fixes.size());
  for (const Fix& fix : diagnostic.fixes)
    fixes.push_back({fix});
  for (const FixSource& source : moreFixes)
    llvm::append_range(fixes, source(query, diagnostic));
  for (const auto& [fix, command, arguments] : fixes) {
    json::Array diagnostics;
    diagnostics.push_back(toDiagnostic(session, *query.document.snapshot, diagnostic));
    json::Object action{{"title", fix.title},
                        {"kind", QuickFixKind},
                        {"diagnostics", std::move(diagnostics)},
                        {"isPreferred", &fix == &fixes.front().fix}};
    std::map<FileId, std::vector<Edit>> edits;
    for (const Edit& edit : fix.edits)
      edits[edit.location.file].push_back(edit);
    if (command.empty())
      action["edit"] = toWorkspaceEdit(session, query.document, edits);
    else
      action["command"] =
          json::Object{{"title", fix.title}, {"command", command}, {"arguments", json::Array(arguments)}};
    actions.push_back(std::move(action));
  }
}

json::Array codeActions(Session& session, const Query& query, const std::vector<FixSource>& moreFixes) {
  // No menu shows more, and a selection may hold thousands.
  constexpr std::size_t MostDiagnostics = 50;
  const json::Array* only = listAt(query, "context.only");
  json::Array actions;
  if (isWanted(only, QuickFixKind)) {
    std::vector<const Diagnostic*> diagnostics = diagnosticsAt(query);
    diagnostics.resize(std::min(diagnostics.size(), MostDiagnostics));
    for (const Diagnostic* diagnostic : diagnostics)
      addQuickFixes(session, query, *diagnostic, moreFixes, actions);
  }
  // Proving fixes takes an analysis, which must not hold up the menu of quick fixes in a large file.
  constexpr std::size_t MostInstructionsForMenu = 20'000;
  const Snapshot& snapshot = *query.document.snapshot;
  const bool fitsMenu = !actions.empty() &&
                        snapshot.program().instructions.size() <= MostInstructionsForMenu &&
                        std::ranges::count_if(snapshot.diagnostics, isFixable) > 1;
  if (only ? isWanted(only, FixAllKind) : fitsMenu) {
    const FixSet all = session.engine().safeFixes(
        {.limits = query.settings.limits, .files = query.files, .cancellation = query.cancellation},
        snapshot);
    if (all.count > (only ? 0 : 1))
      actions.push_back(
          json::Object{{"title", concat("Apply ", all.count, all.count == 1 ? " safe fix" : " safe fixes")},
                       {"kind", FixAllKind},
                       {"edit", toWorkspaceEdit(session, query.document, all.edits)}});
  }
  return actions;
}

/// An editor that takes no code action literals gets a command, which brings the edit back to us.
json::Value toCommand(const json::Value& value) {
  const json::Object& action = *value.getAsObject();
  if (const json::Value* own = action.get("command"))
    return *own;
  json::Array arguments;
  arguments.push_back(*action.get("edit"));
  return json::Object{
      {"title", *action.get("title")}, {"command", ApplyEditCommand}, {"arguments", std::move(arguments)}};
}

json::Value executeCommand(Session& session, const Query& query) {
  const json::Array* arguments = listAt(query, "arguments");
  if (stringAt(query.params, "command") != ApplyEditCommand || !arguments || arguments->size() != 1)
    throw RequestError{RequestError::Code::InvalidParams,
                       concat("the one command is ", ApplyEditCommand, ", with one edit")};
  if (!session.clientSupports("workspace.applyEdit"))
    throw RequestError{RequestError::Code::Failed,
                       "this editor takes no edits from a server (workspace.applyEdit)"};
  session.request("workspace/applyEdit", json::Object{{"edit", arguments->front()}});
  return nullptr;
}

} // namespace

std::string publishedDiagnostics(const Session& session, const Document& document) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream);
  out.object([&] {
    out.attribute("uri", document.uri);
    out.attribute("version", document.version);
    out.attributeArray("diagnostics", [&] {
      if (!document.snapshot)
        return;
      for (const Diagnostic& diagnostic : document.snapshot->diagnostics)
        out.value(toDiagnostic(session, *document.snapshot, diagnostic));
      addInactiveText(session, *document.snapshot, out);
    });
  });
  return text;
}

json::Value analysedNotice(const Session& session, const Document& document) {
  const Analysis& analysis = document.snapshot->analysis;
  json::Value target = nullptr;
  if (analysis.gpu)
    target = json::Object{
        {"triple", analysis.target.triple},
        {"cpu", analysis.target.cpu},
        {"features", analysis.target.features},
        {"waveSize", analysis.gpu->waveSize},
        {"origin", analysis.target.origin == "command line" ? "your choice" : analysis.target.origin}};
  json::Array includes;
  for (const SourceRef& file : llvm::drop_begin(document.snapshot->program().files))
    includes.push_back(session.uriOf(file->path()));
  const bool hasErrors =
      std::ranges::count(document.snapshot->diagnostics, Severity::Error, &Diagnostic::severity) > 0;
  return json::Object{{"uri", document.uri},         {"includes", std::move(includes)},
                      {"hasErrors", hasErrors},      {"version", document.version},
                      {"target", std::move(target)}, {"amdgpu", document.snapshot->isAmdgpu}};
}

void registerCodeActions(Session& session, const std::vector<FixSource>& moreFixes) {
  const bool takesLiterals = session.clientCapability("textDocument.codeAction.codeActionLiteralSupport");
  session.onRequest("textDocument/codeAction", Prerequisite::FullAnalysis,
                    [&session, &moreFixes, takesLiterals](const Query& query) {
                      json::Array actions = codeActions(session, query, moreFixes);
                      if (!takesLiterals)
                        std::ranges::transform(actions, actions.begin(), toCommand);
                      return actions;
                    });
  json::Object& capabilities = session.capabilities();
  if (takesLiterals) {
    capabilities["codeActionProvider"] =
        json::Object{{"codeActionKinds", json::Array{QuickFixKind, FixAllKind}}};
    return;
  }
  capabilities["codeActionProvider"] = true;
  capabilities["executeCommandProvider"] = json::Object{{"commands", json::Array{ApplyEditCommand}}};
  session.onRequest("workspace/executeCommand", Prerequisite::Nothing,
                    [&session](const Query& query) { return executeCommand(session, query); });
}

} // namespace wavelens::lsp

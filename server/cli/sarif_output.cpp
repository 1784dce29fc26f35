// SARIF 2.1.0, which code scanning services and review tools read.
#include "cli/json_text.h"
#include "cli/output.h"
#include "diagnostics/codes.h"
#include "program/fix_set.h"
#include "text/strings.h"
#include "text/uri.h"

namespace wavelens::cli {
namespace {

/// Viewers take `[text](target)` for a link, and `{0}` for a placeholder.
Json messageOf(std::string_view raw) {
  std::string text;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    if (raw[i] == '{' || raw[i] == '}')
      text += raw[i];
    text += raw[i];
    // Registers such as s[0:3] stay readable; only what could be a link is broken up.
    if (raw.substr(i, 2) == "](")
      text += ' ';
  }
  return {{"text", text}};
}

Json artifactOf(const std::string& path) {
  const std::string_view plain = std::string_view(path).substr(path.starts_with("./") ? 2 : 0);
  return {{"uri", concat(path.starts_with('/') ? "file://" : "", percentEncoded(plain))}};
}

Json regionOf(const Checked& checked, Location location) {
  const Position begin = checked.place(location.file, location.range.begin);
  const Position end = checked.place(location.file, location.range.end);
  return {{"startLine", begin.line},
          {"startColumn", begin.column},
          {"endLine", end.line},
          {"endColumn", end.column}};
}

/// A member is no file, so it is a logical place in the one that holds it.
Json locationOf(const Checked& checked, Location location) {
  const bool isMember = location.file == CheckedFile && !checked.input.memberName().empty();
  Json result{
      {"physicalLocation",
       {{"artifactLocation", artifactOf(isMember ? checked.input.fileName() : checked.pathOf(location.file))},
        {"region", regionOf(checked, location)}}}};
  if (isMember)
    result["logicalLocations"].push_back({{"name", checked.input.memberName()}, {"kind", "module"}});
  return result;
}

Json locationOf(const Checked& checked, const SourceLocation& source) {
  return {{"physicalLocation",
           {{"artifactLocation", artifactOf(checked.shownPath(source.path))},
            {"region", {{"startLine", source.line}, {"startColumn", source.column}}}}}};
}

/// Tells the results of one file apart.
std::string prefixOf(const Checked& checked) {
  const Input& input = checked.input;
  if (input.runLine)
    return concat("with the RUN line on line ", checked.place(CheckedFile, input.runLine->offset).line, ": ");
  return input.memberName().empty() ? "" : concat("in ", input.memberName(), ": ");
}

Json fixOf(const Checked& checked, const Fix& fix) {
  std::map<FileId, Json> replacements;
  for (const Edit& edit : fix.edits)
    replacements[edit.location.file].push_back(
        {{"deletedRegion", regionOf(checked, edit.location)},
         {"insertedContent", {{"text", withLineEndsOf(checked.file(edit.location.file), edit.text)}}}});
  Json changes = Json::array();
  for (const auto& [file, list] : replacements)
    changes.push_back({{"artifactLocation", artifactOf(checked.pathOf(file))}, {"replacements", list}});
  return {{"description", messageOf(fix.title)}, {"artifactChanges", changes}};
}

Json resultOf(const Checked& checked, const Diagnostic& diagnostic) {
  Json result{{"ruleId", diagnostic.code},
              {"level", diagnostic.severity <= Severity::Warning ? nameOf(diagnostic.severity) : "note"},
              {"message", messageOf(prefixOf(checked) + diagnostic.message)},
              {"locations", Json::array({locationOf(checked, {CheckedFile, diagnostic.range})})}};
  // The schema wants them to differ, which the ids see to.
  for (std::size_t id = 0; id < diagnostic.related.size(); ++id) {
    const Related& related = diagnostic.related[id];
    Json location =
        related.source ? locationOf(checked, *related.source) : locationOf(checked, related.location);
    location["id"] = id;
    location["message"] = messageOf(related.message);
    result["relatedLocations"].push_back(std::move(location));
  }
  if (!checked.canBeFixed)
    return result;
  for (const Fix& fix : diagnostic.fixes)
    result["fixes"].push_back(fixOf(checked, fix));
  return result;
}

Json ruleOf(const DiagnosticCode& code) {
  const std::string description = concat(code.summary, ". ", code.help);
  return {
      {"id", code.name},
      {"shortDescription", messageOf(code.summary)},
      {"fullDescription", messageOf(description)},
      {"help", messageOf(concat(description, " To turn this rule off, pass --disable=", code.name, '.'))}};
}

class SarifOutput final : public Output {
public:
  std::string opening() const override {
    Json rules = Json::array();
    for (const DiagnosticCode& code : DiagnosticCodes)
      rules.push_back(ruleOf(code));
    const Json tool{{"driver", {{"name", "wavelens"}, {"version", WAVELENS_VERSION}, {"rules", rules}}}};
    return concat(
        R"({"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",)",
        "\n", R"("version": "2.1.0", "runs": [{"columnKind": "unicodeCodePoints", "tool": )", dump(tool),
        R"(, "results": [)");
  }

  std::string_view separator() const override { return ", "; }

  std::string piece(const Checked& checked) const override {
    std::vector<std::string> results;
    results.reserve(checked.diagnostics.size());
    for (const Diagnostic& diagnostic : checked.diagnostics)
      results.push_back(dump(resultOf(checked, diagnostic)));
    return join(results, separator());
  }

  std::string closing(const std::vector<Trouble>& troubles) const override {
    Json notifications = Json::array();
    for (const Trouble& trouble : troubles)
      notifications.push_back(
          {{"level", "error"}, {"message", messageOf(concat(trouble.path, ": ", trouble.message))}});
    const Json invocation{{"executionSuccessful", troubles.empty()},
                          {"toolExecutionNotifications", notifications}};
    return concat(R"(], "invocations": [)", dump(invocation), "]}]}\n");
  }
};

} // namespace

std::unique_ptr<Output> sarifOutput() { return std::make_unique<SarifOutput>(); }

} // namespace wavelens::cli

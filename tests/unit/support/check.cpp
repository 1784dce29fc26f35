#include "unit/support/check.h"

#include "analysis/placement.h"
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "text/strings.h"
#include "workgroup/figures.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <sstream>

namespace wavelens::testing {
namespace {

std::string figureOf(const Function& function, std::string_view key) {
  const auto number = [](std::optional<Reg> reg) {
    return reg ? std::optional<std::uint64_t>(numberOf(*reg)) : std::nullopt;
  };
  const std::map<std::string_view, std::optional<std::uint64_t>> figures{
      {"frameSize", stackOf(function).frameSize},
      {"backendStackSize", stackOf(function).backendStackSize},
      {"scratchSize", stackOf(function).scratchSize},
      {"padding", stackOf(function).padding},
      {"vgprs", countsOf(function).vgprs},
      {"agprs", countsOf(function).agprs},
      {"sgprs", countsOf(function).sgprs},
      {"ldsSize", ldsSizeOf(function)},
      {"occupancy", occupancyOf(function) ? std::optional(occupancyOf(function)->waves) : std::nullopt},
      {"srsrc", number(placementOf(function).srsrc)},
      {"gitPointer", number(placementOf(function).gitPointer)},
      {"waveOffset", number(placementOf(function).waveOffset)}};
  if (key == "kind")
    return std::string(nameOf(function.kind));
  std::vector<std::string> items;
  if (key == "unbounded")
    for (const Unbounded& unbounded : stackOf(function).unbounded)
      items.emplace_back(nameOf(unbounded.reason));
  else if (key == "calls")
    for (const Call& call : callsOf(function))
      items.push_back(concat(nameOf(call.kind), ':', call.name));
  else
    return figures.at(key) ? std::to_string(*figures.at(key)) : "null";
  return items.empty() ? "none" : join(items, ",");
}

void checkFigures(const Snapshot& snapshot, std::string_view statement) {
  std::istringstream words{std::string(statement)};
  std::string name;
  words >> name;
  for (std::string word; words >> word;) {
    const std::string key = word.substr(0, word.find('='));
    EXPECT_EQ(concat(key, '=', figureOf(functionNamed(snapshot, name), key)), word) << "of " << name;
  }
}

} // namespace

Engine& engine() {
  static Engine shared;
  return shared;
}

SnapshotRef snapshotOf(std::string_view text, const Options& options, std::string_view name,
                       const FileSystem& files) {
  const auto file = std::make_shared<SourceFile>(normalPath(name, "/tests"), std::string(text));
  return engine().analyse({.file = file,
                           .language = languageOfPath(name).value_or(Language::Assembly),
                           .chosen = options,
                           .files = files});
}

Options on(std::string_view cpu, std::string_view triple, std::string_view features) {
  return {std::string(triple), std::string(cpu), std::string(features)};
}

SnapshotRef check(std::string_view text, const Options& options, std::string_view name,
                  const FileSystem& files) {
  SnapshotRef snapshot = snapshotOf(text, options, name, files);
  std::vector<std::string> expected;
  for (std::uint32_t line = 0; line < snapshot->file->lineCount(); ++line) {
    const std::string_view content = snapshot->file->slice(snapshot->file->lineRange(line));
    if (const std::size_t at = content.find("expect: "); at != std::string_view::npos)
      for (const std::string_view finding : llvm::split(content.substr(at + 8), ','))
        expected.push_back(concat(line + 1, ' ', trimmed(finding)));
    if (const std::size_t at = content.find("figure: "); at != std::string_view::npos)
      checkFigures(*snapshot, content.substr(at + 8));
  }
  std::string messages;
  for (const Diagnostic& diagnostic : snapshot->diagnostics)
    messages += concat(snapshot->file->lineOf(diagnostic.range.begin) + 1, ": ", diagnostic.message, '\n');
  EXPECT_EQ(findings(*snapshot), expected) << messages;
  return snapshot;
}

const Diagnostic& diagnosticOf(const Snapshot& snapshot, std::string_view code) {
  const auto found = std::ranges::find(snapshot.diagnostics, code, &Diagnostic::code);
  if (found == snapshot.diagnostics.end())
    throw std::runtime_error(concat("no diagnostic has the code ", code));
  return *found;
}

const Function& functionNamed(const Snapshot& snapshot, std::string_view name) {
  const auto found = std::ranges::find(snapshot.analysis.functions, name, &Function::name);
  if (found == snapshot.analysis.functions.end())
    throw std::runtime_error(concat("no function is named ", name));
  return *found;
}

std::string fixed(const Snapshot& snapshot, std::string_view code, std::size_t which) {
  std::vector<Edit> edits = diagnosticOf(snapshot, code).fixes.at(which).edits;
  std::ranges::sort(edits, std::greater{});
  std::string text = snapshot.file->text();
  for (const Edit& edit : edits)
    if (edit.location.file == CheckedFile)
      text.replace(edit.location.range.begin, edit.location.range.size(), edit.text);
  return text;
}

std::vector<std::string> findings(const Snapshot& snapshot) {
  std::vector<std::string> found;
  for (const Diagnostic& diagnostic : snapshot.diagnostics)
    if (diagnostic.severity != Severity::Hint)
      found.push_back(concat(snapshot.file->lineOf(diagnostic.range.begin) + 1, ' ', diagnostic.code,
                             diagnostic.severity == Severity::Information ? " (information)" : ""));
  return found;
}

} // namespace wavelens::testing

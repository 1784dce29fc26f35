#include "cli/inputs.h"

#include "backend/container/container.h"
#include "backend/object/disassemble.h"
#include "target/configuration.h"
#include "text/name_pattern.h"
#include "text/strings.h"

namespace wavelens::cli {
namespace {

container::Contents contentsOf(const Input& input, const Limits& limits, Engine& engine) {
  container::Contents contents =
      container::Reader(input.path, input.bytes, limits, engine.workers()).read(*input.member);
  if (!contents.error.empty())
    throw Unreadable{contents.error};
  return contents;
}

/// Functions without a symbol get their names only in the listing.
bool mayPickFrom(const container::Contents& contents, std::span<const std::string> patterns) {
  return contents.functions.empty() ||
         std::ranges::any_of(contents.functions,
                             [&](const auto& function) { return isPicked(patterns, function.name); }) ||
         std::ranges::any_of(patterns, [](const std::string& pattern) {
           return pattern.starts_with("function_") || contains(pattern, "0x");
         });
}

/// Gives the request its text, or says that `--function` picks nothing.
bool useMember(const Input& input, const std::string& path, Request& request, Engine& engine,
               const BeforeCode& beforeCode) {
  container::Contents contents = contentsOf(input, request.limits, engine);
  if (!request.chosen.functionPatterns.empty() && !mayPickFrom(contents, request.chosen.functionPatterns))
    return false;
  // Unless the user names a lone object, --mcpu has only picked it. Machine code knows its own target.
  if (contents.language != Language::Ir && (!input.member->route.empty() || input.wasFound))
    request.chosen.cpu.clear();
  request.language = contents.language.value_or(Language::Assembly);
  request.isDisassembly = !contents.language;
  if (request.isDisassembly) {
    if (beforeCode)
      beforeCode(contents.codeBytes);
    Disassembly listing =
        disassemble(contents.bytes, request.limits, engine.workers(), {}, request.chosen.features);
    if (!listing.error.empty())
      throw Unreadable{listing.error};
    contents.bytes = std::move(listing.text);
  }
  request.file = std::make_shared<SourceFile>(path, std::move(contents.bytes));
  return true;
}

bool hasErrors(const Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.diagnostics, [](const Diagnostic& d) {
    return d.code == "llvm" && d.severity == Severity::Error;
  });
}

/// A target given for a whole folder does not say that each file in it is for a GPU. As a mere default, it
/// lets the engine judge.
std::optional<SnapshotRef> foreignAfterAll(Request request, Engine& engine) {
  if (request.chosen.cpu.empty() && request.chosen.triple.empty())
    return std::nullopt;
  std::swap(request.chosen, request.fallback);
  const SnapshotRef snapshot = engine.analyse(request);
  return snapshot->isAmdgpu ? std::nullopt : std::optional(snapshot);
}

bool isForOtherArchitecture(const Request& request) {
  return !configure(*request.file, request.language, request.chosen, {}, request.files)
              .otherArchitecture.empty();
}

/// A file with errors may have the function that is asked for, unread.
bool isPassedOver(const Input& input, const Snapshot& snapshot) {
  const std::vector<std::string>& patterns = snapshot.options.functionPatterns;
  const auto isWanted = [&](const Function& function) { return isPicked(patterns, function.name); };
  return (input.wasFound && !snapshot.isAmdgpu) ||
         (!patterns.empty() && std::ranges::none_of(snapshot.analysis.functions, isWanted) &&
          std::ranges::count(snapshot.diagnostics, Severity::Error, &Diagnostic::severity) == 0);
}

std::shared_ptr<Snapshot> textAlone(const Request& request) {
  auto program = std::make_shared<Program>();
  program->files = {request.file};
  auto snapshot = std::make_shared<Snapshot>(request.file, request.language);
  snapshot->analysis.program = program;
  return snapshot;
}

SnapshotRef tooLarge(const Request& request) {
  const std::shared_ptr<Snapshot> snapshot = textAlone(request);
  snapshot->diagnostics.push_back(
      {.code = "limit",
       .severity = Severity::Error,
       .message = concat("the file is larger than the limit of ", request.limits.fileMiB,
                         " MiB; raise it with --max-file-mib")});
  return snapshot;
}

} // namespace

std::vector<std::string> symbolsOf(const Input& input, const Invocation& invocation, Engine& engine) {
  if (!input.trouble.empty())
    throw Unreadable{input.trouble};
  if (!input.member && !input.wasFound)
    throw Unreadable{"it is not a code object, and holds none"};
  std::vector<std::string> symbols;
  if (input.member && (!input.member->error.empty() || !invocation.options.functionPatterns.empty()))
    for (container::FunctionSymbol& function : contentsOf(input, invocation.limits, engine).functions)
      symbols.push_back(std::move(function.name));
  return symbols;
}

Analysed analyseInput(const Input& input, const Invocation& invocation, Engine& engine,
                      const BeforeCode& beforeCode) {
  if (!input.trouble.empty())
    throw Unreadable{input.trouble};
  Request request{.language = invocation.options.language.value_or(
                      languageOfPath(input.path).value_or(Language::Assembly)),
                  .chosen = invocation.options,
                  .limits = invocation.limits};
  request.chosen.runLine = input.runLine ? input.runLine->command : "";
  const std::string path = normalPath(input.fileName());
  if (input.member) {
    if (!useMember(input, path, request, engine, beforeCode))
      return {request};
    if (invocation.command == Command::List && request.chosen.functionPatterns.empty())
      return {request, textAlone(request)};
  } else {
    const ReadResult read =
        input.bytes ? ReadResult{input.bytes} : request.files.read(path, request.limits.fileBytes());
    if (read.failure == ReadResult::Failure::TooLarge ||
        (read.file && read.file->text().size() > request.limits.fileBytes())) {
      request.file = std::make_shared<SourceFile>(path, "");
      return {request, tooLarge(request)};
    }
    if (!read.file)
      throw Unreadable{read.reason};
    if (isCodeObjectPath(path) && !invocation.options.language)
      throw Unreadable{"not an ELF file, so not an AMDGPU code object"};
    request.file = read.file;
  }
  SnapshotRef snapshot = engine.analyse(request);
  if (input.wasFound && !input.member && hasErrors(*snapshot))
    snapshot = foreignAfterAll(request, engine).value_or(snapshot);
  if (!input.wasFound && !snapshot->isAmdgpu &&
      !snapshot->options.disabledChecks.contains("target-unknown") && !isForOtherArchitecture(request))
    throw Unreadable{
        "nothing in it looks like AMDGPU code, so it is not checked; if it is, state its GPU with --mcpu"};
  return {request, isPassedOver(input, *snapshot) ? nullptr : snapshot};
}

} // namespace wavelens::cli

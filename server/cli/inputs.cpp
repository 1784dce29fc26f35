// From the paths on a command line to the texts to analyse.
#include "cli/inputs.h"

#include "backend/object/disassemble.h"
#include "target/configuration.h"
#include "text/strings.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace wavelens::cli {
namespace {

namespace fs = std::filesystem;

bool isWorthChecking(const fs::path& path) {
  if (isCodeObjectPath(path.string())) {
    constexpr std::streamsize HeadBytes = 20;
    std::string head(HeadBytes, '\0');
    std::ifstream(path, std::ios::binary).read(head.data(), HeadBytes);
    return isAmdgpuObject(head);
  }
  const std::string extension = lowerCase(path.extension().string());
  // A fragment is checked through the files that include it.
  return languageOfPath(path.string()) && extension != ".inc";
}

/// Passes over hidden entries, and follows no link to a folder.
std::vector<Input> search(const fs::path& root) {
  std::vector<Input> found;
  for (std::vector<fs::path> folders{root}; !folders.empty();) {
    const fs::path folder = std::move(folders.back());
    folders.pop_back();
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      std::error_code ignored;
      if (entry->path().filename().string().starts_with('.'))
        continue;
      if (entry->is_directory(ignored) && !entry->is_symlink(ignored))
        folders.push_back(entry->path());
      else if (entry->is_regular_file(ignored) && isWorthChecking(entry->path()))
        found.push_back({root == "." ? entry->path().string().substr(2) : entry->path().string(), true});
    }
    if (error)
      found.push_back({folder.string(), false, error.message()});
  }
  std::sort(found.begin(), found.end(), [](const Input& a, const Input& b) { return a.path < b.path; });
  return found;
}

/// It is named as a file of the current folder, so that includes and .wavelens.json are found from there.
ReadResult readStandardInput(const std::string& path, std::uint64_t maxBytes) {
  constexpr std::size_t Chunk = 1 << 16;
  std::string text;
  for (ssize_t count = 1; count != 0;) {
    if (text.size() > maxBytes)
      return {nullptr, ReadResult::Failure::TooLarge};
    const std::size_t size = text.size();
    text.resize(size + Chunk);
    count = read(STDIN_FILENO, &text[size], Chunk);
    if (count < 0 && errno != EINTR)
      throw Unreadable{std::generic_category().message(errno)};
    text.resize(size + std::max<ssize_t>(count, 0));
  }
  return fileOfBytes(path, std::move(text));
}

void useListing(Request& request, Engine& engine) {
  Disassembly listing =
      disassemble(request.file->text(), request.limits, engine.workers(), {}, request.chosen.features);
  if (!listing.error.empty())
    throw Unreadable{listing.error};
  request.file = std::make_shared<SourceFile>(request.file->path(), std::move(listing.text));
  request.language = Language::Assembly;
  request.isDisassembly = true;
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

SnapshotRef tooLarge(const Request& request) {
  auto program = std::make_shared<Program>();
  program->files = {request.file};
  auto snapshot = std::make_shared<Snapshot>(request.file, request.language);
  snapshot->analysis.program = program;
  snapshot->diagnostics.push_back(
      {.code = "limit",
       .severity = Severity::Error,
       .message = concat("the file is larger than the limit of ", request.limits.fileMiB,
                         " MiB; raise it with --max-file-mib")});
  return snapshot;
}

} // namespace

std::vector<Input> findInputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    std::error_code ignored;
    for (Input& input :
         path != "-" && fs::is_directory(path, ignored) ? search(path) : std::vector<Input>{{path}})
      if (seen.insert(normalPath(input.path)).second)
        inputs.push_back(std::move(input));
  }
  return inputs;
}

Analysed analyseInput(const Input& input, const Invocation& invocation, Engine& engine) {
  if (!input.trouble.empty())
    throw Unreadable{input.trouble};
  Request request{.language = invocation.options.language.value_or(
                      languageOfPath(input.path).value_or(Language::Assembly)),
                  .chosen = invocation.options,
                  .limits = invocation.limits};
  const std::string path = normalPath(input.path == "-" ? "<stdin>" : input.path);
  const ReadResult read = input.path == "-" ? readStandardInput(path, request.limits.fileBytes())
                                            : request.files.read(path, request.limits.fileBytes());
  if (read.failure == ReadResult::Failure::TooLarge) {
    request.file = std::make_shared<SourceFile>(path, "");
    return {request, tooLarge(request)};
  }
  if (!read.file)
    throw Unreadable{read.reason};
  request.file = read.file;
  if (isBinaryObject(read.file->text()) || (isCodeObjectPath(path) && !invocation.options.language))
    useListing(request, engine);
  SnapshotRef snapshot = engine.analyse(request);
  if (input.wasFound && hasErrors(*snapshot))
    snapshot = foreignAfterAll(request, engine).value_or(snapshot);
  if (!input.wasFound && !snapshot->isAmdgpu &&
      !snapshot->options.disabledChecks.contains("target-unknown") && !isForOtherArchitecture(request))
    throw Unreadable{
        "nothing in it looks like AMDGPU code, so it is not checked; if it is, state its GPU with --mcpu"};
  return {request, snapshot};
}

} // namespace wavelens::cli

#include "cli/find_inputs.h"

#include "backend/container/container.h"
#include "backend/object/disassemble.h"
#include "cli/cores.h"
#include "cli/search.h"
#include "target/configuration.h"
#include "text/strings.h"

#include <cerrno>
#include <filesystem>
#include <unistd.h>

namespace wavelens::cli {
namespace {

namespace fs = std::filesystem;
using container::Member;

struct File {
  Input input;
  /// The name of the one member that is asked for, if any.
  std::string member;
};

/// It is named as a file of the current folder, so that includes and .wavelens.json are found from there.
/// Only a little more than the limit is read.
Input standardInput(std::uint64_t maxBytes) {
  constexpr std::size_t Chunk = 1 << 16;
  std::string text;
  for (ssize_t count = 1; count != 0 && text.size() <= maxBytes;) {
    const std::size_t size = text.size();
    text.resize(size + Chunk);
    count = read(STDIN_FILENO, &text[size], Chunk);
    if (count < 0 && errno != EINTR)
      return {.path = "-", .trouble = std::generic_category().message(errno)};
    text.resize(size + std::max<ssize_t>(count, 0));
  }
  if (text.size() > maxBytes && container::isContainer(text))
    return {.path = "-",
            .trouble =
                concat("it is larger than the limit of ", maxBytes >> 20, " MiB; name the file instead")};
  const ReadResult result = fileOfBytes(normalPath("<stdin>"), std::move(text));
  return {.path = "-", .trouble = result.reason, .bytes = result.file};
}

/// Takes "lib.so(gfx942#3)" apart, unless a file has that very name.
File fileNamed(const std::string& path) {
  std::error_code ignored;
  if (path.ends_with(')') && !fs::exists(path, ignored))
    for (std::size_t open = path.find('('); open != std::string::npos; open = path.find('(', open + 1))
      if (container::isContainer(container::headOf(path.substr(0, open))))
        return {{path.substr(0, open)}, path.substr(open + 1, path.size() - open - 2)};
  return {{path}};
}

std::vector<File> filesOf(const Invocation& invocation) {
  std::vector<File> files;
  std::set<std::pair<std::string, std::string>> seen;
  const auto add = [&](File file) {
    if (seen.emplace(normalPath(file.input.path), file.member).second)
      files.push_back(std::move(file));
  };
  for (const std::string& path : invocation.paths) {
    if (std::error_code ignored; path == "-")
      add({standardInput(invocation.limits.fileBytes())});
    else if (!fs::is_directory(path, ignored))
      add(fileNamed(path));
    else
      for (Input& input : search(path))
        add({std::move(input)});
  }
  return files;
}

std::string explainNoMember(const File& file, const std::vector<Member>& members, const std::string& cpu) {
  std::set<std::string> gpus;
  for (const Member& member : members)
    gpus.insert(member.gpu);
  if (members.empty())
    return "it is not an AMDGPU code object, and holds none";
  if (!file.member.empty())
    return concat("it holds no ", file.member, cpu.empty() ? "" : " for ", cpu,
                  "; 'wavelens list --objects' names what it holds");
  return concat("it holds no code for ", cpu, ", only for ", listed({gpus.begin(), gpus.end()}));
}

std::vector<Input> membersOf(const File& file, std::string_view head, const Invocation& invocation,
                             WorkerHost& workers) {
  Input input = file.input;
  const std::string& cpu = invocation.options.cpu;
  std::error_code ignored;
  const std::vector<Member> members =
      isAmdgpuObject(head) && cpu.empty() && !input.bytes
          ? std::vector<Member>{{.size = fs::file_size(input.path, ignored)}}
          : container::Reader(input.path, input.bytes, invocation.limits, workers).members();
  std::vector<Input> inputs;
  for (const Member& member : members) {
    // For a lone object that the user names, --mcpu says how to read it.
    const bool isOverruled = member.route.empty() && !input.wasFound;
    const bool isNamed =
        file.member.empty() || file.member == member.name() || file.member == member.archiveMember;
    if (isNamed && (isOverruled || member.isFor(cpu)))
      inputs.emplace_back(input).member = member;
  }
  if (!inputs.empty() || input.wasFound)
    return inputs;
  input.trouble = explainNoMember(file, members, cpu);
  return {input};
}

/// One for each target that the lines come to, after all other sources of options.
std::vector<Input> runLinesOf(const Input& input, const Invocation& invocation) {
  const FileSystem files;
  const SourceRef file =
      input.bytes ? input.bytes : files.read(normalPath(input.path), invocation.limits.fileBytes()).file;
  if (!file)
    return {input};
  const Language language =
      invocation.options.language.value_or(languageOfPath(input.path).value_or(Language::Assembly));
  std::set<std::array<std::string, 4>> written, targets;
  std::vector<Input> inputs;
  for (const RunLine& line : runLinesOf(*file)) {
    const Options& own = line.source.options;
    if (!written.insert({own.triple, own.cpu, own.features, line.source.architecture}).second)
      continue;
    Options chosen = invocation.options;
    chosen.runLine = line.command;
    const Configuration found = configure(*file, language, chosen, {}, files);
    if (targets
            .insert(
                {found.options.triple, found.options.cpu, found.options.features, found.otherArchitecture})
            .second)
      inputs.emplace_back(input).runLine = line;
  }
  return inputs.size() > 1 ? inputs : std::vector{input};
}

std::vector<Input> inputsOf(const File& file, const Invocation& invocation, WorkerHost& workers) {
  const Input& input = file.input;
  if (!input.trouble.empty())
    return {input};
  const std::string head =
      input.bytes ? std::string(input.bytes->slice({0, 64})) : container::headOf(input.path);
  if (container::isContainer(head))
    return membersOf(file, head, invocation, workers);
  return invocation.allRunLines ? runLinesOf(input, invocation) : std::vector{input};
}

} // namespace

std::vector<Input> findInputs(const Invocation& invocation, WorkerHost& workers) {
  const std::vector<File> files = filesOf(invocation);
  std::vector<std::vector<Input>> byFile(files.size());
  onAllCores(files.size(), invocation.jobs,
             [&](std::size_t index) { byFile[index] = inputsOf(files[index], invocation, workers); });
  std::vector<Input> inputs;
  for (std::vector<Input>& some : byFile)
    std::ranges::move(some, std::back_inserter(inputs));
  return inputs;
}

} // namespace wavelens::cli

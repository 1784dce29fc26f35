// The sources of options inside a file. Each search is one pass over the text, however often its word occurs.
#include "target/sources_in_file.h"

#include "target/arguments.h"
#include "text/file_system.h"
#include "text/preprocessor_lines.h"
#include "text/strings.h"

#include <array>
#include <bit>
#include <cctype>
#include <cstring>
#include <utility>

namespace wavelens {
namespace {

constexpr std::size_t Nowhere = std::string_view::npos;
constexpr std::string_view Blanks = " \t";
/// Of all the comments together, and of one RUN command.
constexpr Offset MostOptionBytes = 64 << 10;

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

/// It runs over the whole text on each keystroke. Comparing the word's first and last characters at 16 places
/// at once is several times as fast as memmem on words this short.
std::size_t search(std::string_view text, std::string_view word, std::size_t from) {
  using Block = char __attribute__((vector_size(16)));
  const std::size_t reach = sizeof(Block) + word.size() - 1;
  for (; from + reach <= text.size(); from += sizeof(Block)) {
    Block firsts;
    Block lasts;
    std::memcpy(&firsts, &text[from], sizeof(Block));
    std::memcpy(&lasts, &text[from + word.size() - 1], sizeof(Block));
    const auto [low, high] =
        std::bit_cast<std::array<std::uint64_t, 2>>((firsts == word.front()) & (lasts == word.back()));
    if ((low | high) != 0)
      if (const std::size_t at = text.substr(from, reach).find(word); at != Nowhere)
        return from + at;
  }
  return text.find(word, from);
}

/// A word's occurrence, and its line on either side.
struct Occurrence {
  std::string_view before;
  Offset at = 0;
  Range rest;
};

/// The first occurrence of a word on each line.
class Occurrences {
public:
  Occurrences(std::string_view text, std::string_view word) : text_(text), word_(word) {}

  std::optional<Occurrence> next() {
    const std::size_t at = search(text_, word_, from_);
    if (at == Nowhere)
      return std::nullopt;
    const std::size_t start = text_.substr(0, at).find_last_of("\r\n") + 1;
    from_ = std::min(text_.find_first_of("\r\n", at), text_.size());
    return Occurrence{text_.substr(start, at - start),
                      static_cast<Offset>(at),
                      {static_cast<Offset>(at + word_.size()), static_cast<Offset>(from_)}};
  }

private:
  std::string_view text_;
  std::string_view word_;
  std::size_t from_ = 0;
};

bool opensLineComment(std::string_view text) {
  return text.find_first_of(";#") != Nowhere || contains(text, "//");
}

/// Says whether places, asked about in rising order, are inside `/* */`.
class BlockComments {
public:
  explicit BlockComments(std::string_view text) : text_(text) {}

  bool cover(std::size_t place) {
    while (scanned_ < place) {
      const std::size_t open = text_.substr(0, place).find("/*", scanned_);
      if (open == Nowhere) {
        scanned_ = place;
        break;
      }
      std::string_view before = text_.substr(scanned_, open - scanned_);
      before.remove_prefix(before.find_last_of("\r\n") + 1);
      const bool isText = opensLineComment(before) || std::count(before.begin(), before.end(), '"') % 2 == 1;
      scanned_ = isText ? text_.find_first_of("\r\n", open) : text_.find("*/", open + 2);
      inside_ = !isText;
    }
    return scanned_ > place && inside_;
  }

private:
  std::string_view text_;
  std::size_t scanned_ = 0;
  bool inside_ = false;
};

OptionSource comments(const SourceFile& file) {
  constexpr std::size_t MostProblems = 100;
  OptionSource source{.origin = "wavelens comment"};
  Occurrences occurrences(file.text(), "wavelens:");
  Offset bytes = 0;
  for (std::optional<Occurrence> found;
       (found = occurrences.next()) && source.problems.size() < MostProblems;) {
    const std::string_view before = trimmed(found->before);
    const std::string_view rest = file.slice(found->rest);
    // Other comments that start so are prose, or silence a diagnostic.
    if (before.empty() || !contains(";#/*", before.substr(before.size() - 1)) ||
        !trimmed(rest).starts_with('-'))
      continue;
    const Range words{found->rest.begin,
                      found->rest.begin + static_cast<Offset>(std::min(rest.find("*/"), rest.size()))};
    bytes += words.size();
    if (bytes > MostOptionBytes) {
      source.problems.push_back(
          {words, "these comments hold more than 64 KiB of options; the rest are ignored"});
      break;
    }
    readOwnArguments(splitWords(file, words), folderOf(file.path()), source);
  }
  source.problems.resize(std::min(source.problems.size(), MostProblems));
  return source;
}

/// "llc" for "/usr/bin/llc-22"; empty for any other program.
std::string_view toolOf(const Word& word) {
  std::string_view name = fileNameOf(word.text);
  name = name.substr(0, name.find_last_not_of("-0123456789") + 1);
  name.remove_prefix(name.starts_with('%') ? 1 : 0);
  return isOneOf(name, {"llc", "llvm-mc", "opt"}) ? name : "";
}

/// Reads each command of a line that calls a tool, and says whether there was one.
bool readCommands(std::span<const Word> words, OptionSource& source) {
  bool callsTool = false;
  while (!words.empty()) {
    const auto end =
        std::find_if(words.begin(), words.end(), [](const Word& word) { return word.isSeparator; });
    const auto tool =
        std::find_if(words.begin(), end, [](const Word& word) { return !toolOf(word).empty(); });
    // The pipeline position of a later command is that of the first one's output, not that of this file.
    if (tool != end && (!callsTool || source.options.cpu.empty())) {
      OptionSource command = source;
      readToolArguments(toolOf(*tool), {tool + 1, end}, command);
      if (callsTool)
        command.options.llvmFlags = source.options.llvmFlags;
      source = std::move(command);
      if (std::exchange(callsTool, true))
        break;
    }
    words = {end == words.end() ? end : end + 1, words.end()};
  }
  return callsTool;
}

OptionSource chosenRunLine(const SourceFile& file, std::string_view command) {
  const std::vector<RunLine> lines = runLinesOf(file, command.empty() ? 1 : SIZE_MAX);
  const auto chosen = std::ranges::find(lines, command, &RunLine::command);
  return chosen != lines.end() ? chosen->source
         : lines.empty()       ? OptionSource{.kind = OptionSource::Kind::Advisory}
                               : lines.front().source;
}

/// The value after a key: `= "text"`, `: 'text'` or a bare word.
Range valueAfter(const SourceFile& file, Range rest) {
  const std::string_view text = file.slice(rest);
  const std::size_t begin = std::min(text.find_first_not_of(" \t=:\"'"), text.size());
  const std::size_t end = std::min(text.find_first_of(" \t\"';,}", begin), text.size());
  const bool isEmptyString = contains(text.substr(0, begin), "\"\"");
  return {rest.begin + static_cast<Offset>(begin),
          rest.begin + static_cast<Offset>(isEmptyString ? begin : end)};
}

/// The rest of the first line that starts with `key` and is not commented out. A value that a macro builds,
/// or that depends on the preprocessor's conditionals, is left for the assembler to find.
std::optional<Range> statement(const SourceFile& file, std::string_view key) {
  Occurrences occurrences(file.text(), key);
  BlockComments comments(file.text());
  while (const std::optional<Occurrence> found = occurrences.next()) {
    const std::string_view rest = file.slice(found->rest);
    const std::string_view before = trimmed(found->before);
    const bool isFirst = before.empty() || isOneOf(before, {"\"", "'"}) ||
                         (!opensLineComment(before) && (before.ends_with("*/") || before.ends_with(':')));
    if (isFirst && !rest.empty() && !isWordCharacter(rest.front()) &&
        !contains(file.slice(valueAfter(file, found->rest)), "\\") && !comments.cover(found->at))
      return isInsideConditional(file, found->at) ? std::nullopt : std::optional(found->rest);
  }
  return std::nullopt;
}

bool addStatedTriple(const SourceFile& file, std::string_view key, OptionSource::Kind kind,
                     std::vector<OptionSource>& sources) {
  const std::optional<Range> rest = statement(file, key);
  if (!rest)
    return false;
  const Range value = valueAfter(file, *rest);
  sources.push_back({.kind = kind,
                     .origin = std::string(key),
                     .options = {.triple = std::string(file.slice(value))},
                     .tripleRange = value});
  return true;
}

void addTargetCpu(const SourceFile& file, std::vector<OptionSource>& sources) {
  Occurrences occurrences(file.text(), "\"target-cpu\"");
  while (const std::optional<Occurrence> found = occurrences.next()) {
    const Range value = valueAfter(file, found->rest);
    const std::string_view cpu = file.slice(value);
    if (contains(found->before, ";") || trimmed(found->before).starts_with('#') || cpu.empty() ||
        cpu.starts_with("generic"))
      continue;
    sources.push_back({.kind = OptionSource::Kind::Advisory,
                       .origin = "target-cpu",
                       .options = {.cpu = std::string(cpu)},
                       .cpuRange = value});
    return;
  }
}

/// What the head of an assembly file or a listing says that only another architecture's would.
std::string foreignArchitecture(const SourceFile& file) {
  constexpr Offset Head = 4096;
  constexpr std::pair<std::string_view, std::string_view> Marks[] = {
      {".intel_syntax", "x86"},   {".att_syntax", "x86"},
      {".code64", "x86"},         {".code32", "x86"},
      {".arch arm", "arm"},       {".arch\tarm", "arm"},
      {".syntax unified", "arm"}, {".thumb", "arm"},
      {".eabi_attribute", "arm"}, {".attribute arch", "riscv64"},
      {".abiversion", "ppc64"}};
  const std::string_view head = file.slice({0, Head});
  for (const auto& [mark, architecture] : Marks) {
    Occurrences occurrences(head, mark);
    while (const std::optional<Occurrence> found = occurrences.next())
      if (trimmed(found->before).empty() && !BlockComments(head).cover(found->at))
        return std::string(architecture);
  }
  for (const std::string_view operand : {"(%rip", "(%rsp", "(%rbp", "(%rdi", ", %rax", ", %eax"}) {
    Occurrences occurrences(head, operand);
    while (const std::optional<Occurrence> found = occurrences.next())
      if (!opensLineComment(found->before) && !contains(found->before, "\"") &&
          !BlockComments(head).cover(found->at))
        return "x86";
  }
  return {};
}

} // namespace

std::vector<RunLine> runLinesOf(const SourceFile& file, std::size_t most) {
  std::vector<RunLine> lines;
  std::vector<Word> words;
  std::optional<Offset> start;
  const auto endCommand = [&] {
    RunLine line{.offset = start.value_or(0),
                 .source = {.kind = OptionSource::Kind::Advisory, .origin = "RUN line"}};
    for (const Word& word : words)
      line.command += concat(line.command.empty() ? "" : " ", word.text);
    if (readCommands(std::exchange(words, {}), line.source))
      lines.push_back(std::move(line));
    start.reset();
  };
  Occurrences occurrences(file.text(), "RUN:");
  Offset bytes = 0;
  for (std::optional<Occurrence> found; lines.size() < most && (found = occurrences.next());) {
    if (!found->before.empty() && isWordCharacter(found->before.back()))
      continue;
    start = start.value_or(found->at);
    const std::string_view text = file.slice(found->rest);
    const std::size_t last = text.find_last_not_of(Blanks);
    const bool continues = last != Nowhere && text[last] == '\\';
    const Range range{found->rest.begin,
                      continues ? found->rest.begin + static_cast<Offset>(last) : found->rest.end};
    if (bytes + range.size() <= MostOptionBytes)
      std::ranges::move(splitWords(file, range), std::back_inserter(words));
    bytes = continues ? bytes + range.size() : 0;
    if (!continues)
      endCommand();
  }
  endCommand();
  return lines;
}

std::vector<OptionSource> sourcesInFile(const SourceFile& file, Language language, std::string_view runLine) {
  using enum OptionSource::Kind;
  std::vector<OptionSource> sources{comments(file), chosenRunLine(file, runLine)};
  if (language != Language::Assembly) {
    addStatedTriple(file, "target triple", Advisory, sources);
    addTargetCpu(file, sources);
  } else if (!addStatedTriple(file, ".amdgcn_target", Directive, sources) &&
             !addStatedTriple(file, ".amd_amdgpu_isa", Directive, sources) &&
             !addStatedTriple(file, "amdhsa.target", Advisory, sources)) {
    sources.push_back({.kind = Advisory, .options = {.triple = foreignArchitecture(file)}});
  }
  return sources;
}

} // namespace wavelens

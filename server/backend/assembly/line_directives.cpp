#include "backend/assembly/line_directives.h"

#include "text/file_system.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <filesystem>

namespace wavelens {
namespace {

constexpr std::string_view CallOpener = " @[ ";

std::string_view firstLineOf(std::string_view text) {
  return llvm::StringRef(text).take_until([](char c) { return c == '\n' || c == '\r'; });
}

/// Such a `.loc` means the same wherever it stands, and ends with its line.
bool holdsOnlyNumbers(llvm::StringRef line) {
  if (!line.consume_front(".loc"))
    return false;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(line.split(';').first, words);
  return llvm::all_of(words, [](llvm::StringRef word) { return word == "is_stmt" || parseInteger(word); });
}

/// Takes ":12" off the end.
std::optional<unsigned> takeNumber(llvm::StringRef& text) {
  const auto [rest, digits] = text.rsplit(':');
  unsigned number = 0;
  if (digits.getAsInteger(10, number))
    return std::nullopt;
  text = rest;
  return number;
}

} // namespace

void LineDirectives::file(unsigned number, std::string_view folder, std::string_view name,
                          std::string_view checksum) {
  files_[number] = {std::string(folder), std::string(name), std::string(checksum)};
}

void LineDirectives::location(Site site, unsigned file, unsigned line, unsigned column, std::string_view text,
                              std::uint64_t address) {
  text = firstLineOf(text);
  if (holdsOnlyNumbers(text))
    byLine_[text] = spellings_.size();
  add(site, spellings_.size(), address);
  spellings_.push_back({file, line, column, text.substr(std::min(text.find(CallOpener), text.size()))});
  hasCallsInComments_ |= !spellings_.back().inlinedAt.empty();
}

std::optional<std::string_view> LineDirectives::repeat(Site site, std::string_view text,
                                                       std::uint64_t address) {
  if (mayNeedObject())
    return std::nullopt;
  const std::string_view line = firstLineOf(text);
  const auto known = byLine_.find(line);
  if (known == byLine_.end())
    return std::nullopt;
  add(site, known->second, address);
  return line;
}

void LineDirectives::add(Site site, std::size_t spelling, std::uint64_t address) {
  lastInSection_[section_] = directives_.size();
  marks_.emplace_back(site, directives_.size());
  directives_.push_back({spelling, section_, address});
}

void LineDirectives::switchSection(Site site, std::string_view section) {
  section_ = section;
  hasDebugInfo_ |= section == ".debug_info";
  if (!directives_.empty())
    marks_.emplace_back(site, lastInSection_[section]);
}

void LineDirectives::endPlace(Site site) {
  if (directives_.empty())
    return;
  lastInSection_.erase(section_);
  marks_.emplace_back(site, std::nullopt);
}

SourcePlaceId LineDirectives::callsOf(std::string_view comment) {
  llvm::SmallVector<llvm::StringRef> calls;
  llvm::StringRef(comment).rtrim(" \t]").split(calls, CallOpener, -1, /*KeepEmpty=*/false);
  SourcePlaceId caller = NoSourcePlace;
  for (llvm::StringRef name : llvm::reverse(calls)) {
    const std::optional<unsigned> last = takeNumber(name);
    const std::optional<unsigned> before = takeNumber(name);
    if (!last)
      continue;
    const auto known = byName_.find(std::string_view(name));
    const std::uint32_t file = known != byName_.end() ? known->second : builder_.file({}, name);
    caller = builder_.place({file, before.value_or(*last), before ? *last : 0, caller});
  }
  return caller;
}

std::vector<SourcePlaceId> LineDirectives::adopt(const SourceLines& other) {
  std::vector<std::uint32_t> files;
  files.reserve(other.files.size());
  for (const NamedSource& file : other.files)
    files.push_back(builder_.file({}, file.path, file.checksum));
  std::vector<SourcePlaceId> ids;
  ids.reserve(other.places.size());
  for (const auto& [file, line, column, call] : other.places)
    ids.push_back(builder_.place({files[file], line, column, call == NoSourcePlace ? call : ids[call]}));
  return ids;
}

/// A comment may name a file before its `.file`, so places are made only at the end.
SourceLines LineDirectives::finish(const DwarfLines& object) {
  builder_ = {};
  byName_.clear();
  // File 0 gives the folder that the compiler ran in.
  const std::filesystem::path root = files_.contains(0) ? files_[0].folder : "";
  std::map<unsigned, std::uint32_t> byNumber;
  for (const auto& [number, file] : files_) {
    const std::filesystem::path folder =
        file.folder.empty() || file.folder == root ? root : root / file.folder;
    byNumber[number] = builder_.file(folder.string(), file.name, file.checksum);
    byName_.emplace(file.name, byNumber[number]);
  }
  for (const auto& [number, file] : byNumber) {
    byName_.emplace(concat('#', number), file);
    const std::string& path = builder_.lines().files[file].path;
    byName_.emplace(path, file);
    byName_.emplace(fileNameOf(path), file);
  }
  const std::vector<SourcePlaceId> adopted = adopt(object.lines);
  std::map<std::string_view, const SectionLines*> sections;
  for (const auto& [start, section] : object.sections)
    sections[section.name] = &section;
  std::vector<std::optional<SourcePlaceId>> stated(spellings_.size());
  const auto placeOf = [&](const Directive& directive) {
    const Spelling& spelling = spellings_[directive.spelling];
    const auto section = sections.find(directive.section);
    const SourcePlaceId row =
        section == sections.end() ? NoSourcePlace : section->second->placeAt(directive.address);
    if (row != NoSourcePlace && object.lines.places[row].line == spelling.line)
      return adopted[row];
    std::optional<SourcePlaceId>& place = stated[directive.spelling];
    if (const auto file = byNumber.find(spelling.file); !place && file != byNumber.end())
      place = builder_.place({file->second, spelling.line, spelling.column, callsOf(spelling.inlinedAt)});
    return place.value_or(NoSourcePlace);
  };
  for (const auto& [site, directive] : marks_)
    builder_.mark(site, directive ? placeOf(directives_[*directive]) : NoSourcePlace);
  return builder_.finish();
}

} // namespace wavelens

#include "backend/object/line_table.h"

#include "text/file_system.h"
#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

namespace wavelens::object {
namespace {

bool isPlain(char c) { return llvm::isAlnum(c) || contains("._+-/", {&c, 1}); }

/// No part of a path may end the string or the line, or look like a comment that sets options.
std::string stringLiteral(std::string_view path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    text += isPlain(c) ? std::string(1, c) : concat('\\', byte >> 6, byte >> 3 & 7, byte & 7);
  }
  return concat('"', text, '"');
}

/// A file's own name, where that is plain and no other file's; else its number.
std::vector<std::string> namesOf(const std::vector<NamedSource>& files) {
  std::multiset<std::string_view> all;
  for (const NamedSource& file : files)
    all.insert(fileNameOf(file.path));
  std::vector<std::string> names;
  for (const NamedSource& file : files) {
    const std::string_view name = fileNameOf(file.path);
    const bool isClear = all.count(name) == 1 && std::ranges::all_of(name, isPlain) && contains(name, ".") &&
                         !name.ends_with("RUN") && !name.ends_with("wavelens");
    names.push_back(isClear ? std::string(name) : concat('#', names.size() + 1));
  }
  return names;
}

} // namespace

LineTable::LineTable(DwarfLines dwarf)
    : lines_(std::move(dwarf.lines)), sections_(std::move(dwarf.sections)), names_(namesOf(lines_.files)),
      directives_(lines_.places.size()) {}

std::string LineTable::fileDirectives() const {
  // The assembler wants a checksum for all files or for none.
  const bool hasChecksums =
      std::ranges::any_of(lines_.files, [](const NamedSource& file) { return !file.checksum.empty(); });
  std::string text;
  for (std::size_t i = 0; i < lines_.files.size(); ++i) {
    const auto& [path, checksum] = lines_.files[i];
    text += concat(".file ", i + 1, ' ', stringLiteral(path),
                   hasChecksums ? concat(" md5 0x", checksum.empty() ? "0" : checksum) : "", '\n');
  }
  return text;
}

std::string LineTable::spelling(const SourcePlace& place) const {
  return concat(names_[place.file], ':', place.line, ':', place.column);
}

std::string_view LineTable::directiveAt(const CodeSection& section, std::uint64_t offset,
                                        bool startsFunction) {
  if (lines_.places.empty())
    return {};
  const SourcePlaceId id = sections_[section.bytes.data()].placeAt(offset);
  const SourcePlaceId last = std::exchange(written_, id);
  if (id == (startsFunction ? NoSourcePlace : last))
    return {};
  if (id == NoSourcePlace)
    return "  .loc 1 0\n";
  if (directives_[id].empty())
    directives_[id] = directiveOf(lines_.places[id]);
  return directives_[id];
}

std::string LineTable::directiveOf(const SourcePlace& place) const {
  std::string calls, closers;
  for (SourcePlaceId call = place.inlinedAt; call != NoSourcePlace; call = lines_.places[call].inlinedAt) {
    calls += concat(" @[ ", spelling(lines_.places[call]));
    closers += " ]";
  }
  return concat("  .loc ", place.file + 1, ' ', place.line, ' ', place.column, " ; ", spelling(place), calls,
                closers, '\n');
}

} // namespace wavelens::object

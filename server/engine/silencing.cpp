#include "engine/silencing.h"

#include "text/strings.h"

#include <algorithm>
#include <map>

namespace wavelens {
namespace {

constexpr std::string_view Marker = "wavelens-ignore";
constexpr std::uint32_t WholeFile = std::numeric_limits<std::uint32_t>::max();

/// The codes silenced on each line; an empty one stands for all but errors.
using Silences = std::multimap<std::uint32_t, std::string>;

std::vector<std::string> codesIn(std::string_view rest) {
  if (!rest.starts_with(':'))
    return {""};
  const std::string list = lowerCase(rest);
  std::vector<std::string> codes;
  for (std::size_t at = 0; at < list.size() && (at == 0 || list[at] == ',');) {
    const std::size_t begin = std::min(list.find_first_not_of(" \t", at + 1), list.size());
    const std::size_t end =
        std::min(list.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", begin), list.size());
    codes.push_back(list.substr(begin, end - begin));
    at = list.find_first_not_of(" \t", end);
  }
  return codes;
}

Silences silencesIn(const SourceFile& file) {
  Silences silences;
  const std::string& text = file.text();
  for (std::size_t at = text.find(Marker); at != std::string::npos; at = text.find(Marker, at)) {
    std::uint32_t line = file.lineOf(at);
    std::string_view rest = file.slice({static_cast<Offset>(at + Marker.size()), file.lineRange(line).end});
    at = file.lineRange(line).end;
    if (rest.starts_with("-next-line"))
      ++line;
    else if (rest.starts_with("-file"))
      line = WholeFile;
    rest.remove_prefix(std::min(rest.find_first_of(": \t"), rest.size()));
    for (std::string& code : codesIn(rest))
      silences.emplace(line, std::move(code));
  }
  return silences;
}

} // namespace

void removeSilenced(const Program& program, std::vector<Diagnostic>& diagnostics) {
  std::map<FileId, Silences> byFile;
  const auto isSilencedAt = [&](const Diagnostic& diagnostic, Location location) {
    const SourceFile& file = *program.files[location.file];
    const auto [entry, isNew] = byFile.try_emplace(location.file);
    if (isNew)
      entry->second = silencesIn(file);
    if (entry->second.empty())
      return false;
    for (const std::uint32_t line : {file.lineOf(location.range.begin), WholeFile})
      for (auto [silence, end] = entry->second.equal_range(line); silence != end; ++silence)
        if (silence->second == diagnostic.code ||
            (silence->second.empty() && diagnostic.severity != Severity::Error))
          return true;
    return false;
  };
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    return isSilencedAt(diagnostic, {CheckedFile, diagnostic.range}) ||
           std::ranges::any_of(diagnostic.related, [&](const Related& r) {
             return r.isExpansion && isSilencedAt(diagnostic, r.location);
           });
  });
}

} // namespace wavelens

#include "engine/line_markers.h"

#include "program/preprocessing.h"
#include "text/file_system.h"
#include "text/preprocessor_lines.h"
#include "text/strings.h"

#include <algorithm>
#include <map>

namespace wavelens {
namespace {

class Markers {
public:
  explicit Markers(const Program& program) : program_(program) {}

  /// Nothing where no marker is in force, or where it names the place itself.
  std::optional<SourceLocation> locate(Location location) {
    const SourceFile& file = *program_.files[location.file];
    const std::vector<LineMarker>& markers = markersOf(location.file);
    const auto next = std::ranges::upper_bound(markers, location.range.begin, {}, &LineMarker::from);
    // Such as <built-in> and <command line>.
    if (next == markers.begin() || std::prev(next)->path.starts_with('<'))
      return std::nullopt;
    const LineMarker& marker = *std::prev(next);
    const std::uint32_t line = file.lineOf(location.range.begin);
    // The preprocessor keeps a line's indentation, and no other column.
    const std::size_t indent = file.slice(file.lineRange(line)).find_first_not_of(" \t");
    SourceLocation marked{marker.path.empty() ? file.path() : normalPath(marker.path, folderOf(file.path())),
                          std::max(marker.line + line - file.lineOf(marker.from), 1U),
                          static_cast<std::uint32_t>(indent == std::string_view::npos ? 1 : indent + 1)};
    return marked.path == file.path() && marked.line == line + 1 ? std::nullopt : std::optional(marked);
  }

private:
  const std::vector<LineMarker>& markersOf(FileId id) {
    const auto [entry, isNew] = byFile_.try_emplace(id);
    if (!isNew)
      return entry->second;
    entry->second = lineMarkersIn(program_.files[id]->text());
    if (const PreprocessedFile* file = preprocessedFile(program_, id))
      std::erase_if(entry->second, [&](const LineMarker& marker) {
        // A marker's own line ends at most two bytes before the next.
        const auto skipped = std::ranges::lower_bound(file->inactive, marker.from - 2, {}, &Range::end);
        return skipped != file->inactive.end() && skipped->begin < marker.from;
      });
    return entry->second;
  }

  const Program& program_;
  std::map<FileId, std::vector<LineMarker>> byFile_;
};

} // namespace

void addMarkedLocations(const Program& program, std::vector<Diagnostic>& diagnostics) {
  if (program.compilation || program.isListing)
    return;
  Markers markers(program);
  for (Diagnostic& diagnostic : diagnostics) {
    std::vector<Related> marked;
    const auto add = [&](Location location, std::string message) {
      if (std::optional<SourceLocation> source = markers.locate(location))
        marked.push_back({{CheckedFile, diagnostic.range}, std::move(message), false, std::move(source)});
    };
    add({CheckedFile, diagnostic.range}, "written here");
    for (const Related& other : diagnostic.related)
      if (!other.source)
        add(other.location, concat("in the source: ", other.message));
    diagnostic.related.insert(diagnostic.related.end(), marked.begin(), marked.end());
  }
}

} // namespace wavelens

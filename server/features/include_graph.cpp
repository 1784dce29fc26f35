#include "features/include_graph.h"

#include <filesystem>

namespace wavelens {

IncludeGraph::IncludeGraph(const std::map<std::string, Includes>& sources, const FileSystem& files) {
  std::map<std::string, std::string> realPaths;
  const auto real = [&](const std::string& path) -> const std::string& {
    const auto [entry, isNew] = realPaths.try_emplace(path);
    return isNew ? entry->second = realPath(path) : entry->second;
  };
  std::map<std::string, std::set<std::string>> namesIn;
  for (const auto& [path, includes] : sources)
    namesIn[real(path)].insert(includes.names.begin(), includes.names.end());

  for (const auto& [root, includes] : sources) {
    std::vector<std::string> reached{root};
    std::set<std::string> seen{real(root)};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const std::string from = reached[next];
      const auto names = namesIn.find(real(from));
      if (names == namesIn.end()) {
        unknown_.insert(from);
        continue;
      }
      for (const std::string& name : names->second) {
        const std::string path = findIncluded(name, from, root, includes.folders, files);
        if (path.empty() || real(path) == real(from))
          continue;
        includers_[real(path)].insert(from);
        if (seen.insert(real(path)).second)
          reached.push_back(path);
      }
    }
    std::vector<std::string>& included = included_[real(root)];
    included.insert(included.end(), reached.begin() + 1, reached.end());
  }
}

std::vector<std::string> IncludeGraph::includersOf(const std::string& path) const {
  const auto found = includers_.find(realPath(path));
  return found == includers_.end() ? std::vector<std::string>()
                                   : std::vector(found->second.begin(), found->second.end());
}

std::vector<std::string> IncludeGraph::includedBy(const std::string& path) const {
  const auto found = included_.find(realPath(path));
  return found == included_.end() ? std::vector<std::string>() : found->second;
}

std::string findIncluded(std::string_view name, const std::string& from, const std::string& root,
                         std::vector<std::string> folders, const FileSystem& files) {
  folders.push_back(folderOf(from));
  folders.push_back(folderOf(root));
  for (const std::string& folder : folders) {
    if (folder.empty() && !name.starts_with('/'))
      continue;
    // A limit of no bytes asks whether the file is there without reading it.
    std::string path = normalPath(name, folder);
    if (const ReadResult result = files.read(path, 0);
        result.file || result.failure == ReadResult::Failure::TooLarge)
      return path;
  }
  return {};
}

std::string realPath(const std::string& path) {
  std::error_code error;
  const std::string real = path.starts_with('/') ? std::filesystem::canonical(path, error).string() : "";
  return real.empty() ? path : real;
}

} // namespace wavelens

// Which files include which. Where an `.include` leads depends on the options of the file that is being
// assembled, so the graph follows each file's includes to their end, under that file's own options.
#pragma once

#include "text/file_system.h"

#include <set>

namespace wavelens {

/// What one file says about includes.
struct Includes {
  /// As they stand in the text.
  std::vector<std::string> names;
  /// The `-I` folders of the file's options.
  std::vector<std::string> folders;

  bool operator==(const Includes&) const = default;
};

/// A file is known by its real path, so that it stays one file through any symbolic link.
class IncludeGraph {
public:
  IncludeGraph() = default;
  /// `sources` has every known file, by its path.
  IncludeGraph(const std::map<std::string, Includes>& sources, const FileSystem& files);

  /// The files that include this one directly, sorted.
  std::vector<std::string> includersOf(const std::string& path) const;
  /// All that assembling this file reads.
  std::vector<std::string> includedBy(const std::string& path) const;
  /// Files that are included and were not among the sources, so their own includes are not in the graph.
  const std::set<std::string>& unknownFiles() const { return unknown_; }

private:
  std::map<std::string, std::set<std::string>> includers_;
  std::map<std::string, std::vector<std::string>> included_;
  std::set<std::string> unknown_;
};

/// Where `.include "name"` in the file `from` leads while `root` is assembled; empty if nowhere. Like the
/// assembler, it looks in `folders`, beside `from` and beside `root`.
std::string findIncluded(std::string_view name, const std::string& from, const std::string& root,
                         std::vector<std::string> folders, const FileSystem& files);
/// With symbolic links resolved. A text that is not on disk keeps its name.
std::string realPath(const std::string& path);

} // namespace wavelens

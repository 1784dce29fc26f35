// What features know of other files: a cache of whole indexes for those in use, and a summary of each file of
// the workspace. Any thread may use it.
#pragma once

#include "features/outline.h"
#include "text/file_system.h"

#include <atomic>
#include <set>

namespace wavelens {

struct WorkspaceSymbol {
  std::string name;
  OutlineKind kind = OutlineKind::Function;
  /// Of the name, in UTF-16 columns, since the text is not kept.
  Position begin;
  Position end;
};

struct FileSummary {
  std::vector<WorkspaceSymbol> symbols;
  /// Absolute.
  std::vector<std::string> includes;
};

struct FoundSymbol {
  std::string path;
  WorkspaceSymbol symbol;
};

class Workspace {
public:
  /// Built from the index of the last text at this path, so an edit costs little.
  syntax::IndexRef indexOf(const SourceRef& file, Language language);
  /// Null if the file cannot be read.
  syntax::IndexRef indexAt(const std::string& path, Language language, const FileSystem& files);
  void dropIndex(const std::string& path);

  void record(const std::string& path, FileSummary summary);
  /// A file, or all in a folder.
  void remove(const std::string& path);
  /// Removes all the others.
  void keepOnly(const std::set<std::string>& paths);

  /// The files that include this one directly, sorted.
  std::vector<std::string> includersOf(const std::string& path) const;
  /// A file that nothing includes and that includes this one, perhaps through others; else empty.
  std::string rootIncluderOf(const std::string& path) const;
  /// The best matches first.
  std::vector<FoundSymbol> search(std::string_view query, std::size_t most) const;
  /// The files that define a function or a variable of just this name.
  std::vector<std::string> filesDefining(std::string_view name) const;

  /// While it is set, includersOf may miss some.
  std::atomic<bool> isBeingScanned = false;

private:
  struct Cached {
    std::mutex building;
    syntax::IndexRef index;
    std::uint64_t lastUse = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Cached>> cache_;
  std::uint64_t uses_ = 0;
  std::map<std::string, FileSummary> summaries_;
};

/// Where `.include` finds a file: beside the file that says so, then in `includeDirs`. Empty if nowhere.
std::string findIncluded(std::string_view written, const std::string& from,
                         const std::vector<std::string>& includeDirs, const FileSystem& files);
FileSummary summarise(const syntax::Index& index, const std::vector<std::string>& includeDirs,
                      const FileSystem& files);

enum class Match { Exact, Prefix, Inside, Scattered, None };
/// In either case. `Scattered` means that the query's characters come in order.
Match matchOf(std::string_view query, std::string_view name);

} // namespace wavelens

// What features know of other files: a cache of whole indexes for those in use, and a summary of each file of
// the workspace. Any thread may use it.
#pragma once

#include "features/include_graph.h"
#include "features/outline.h"

namespace wavelens {

struct WorkspaceSymbol {
  std::string name;
  OutlineKind kind = OutlineKind::Function;
  /// Of the name, in UTF-16 columns, since the text is not kept.
  Position begin;
  Position end;
  /// Demangled.
  std::string shortName;
};

struct FileSummary {
  std::vector<WorkspaceSymbol> symbols;
  Includes includes;
};

struct FoundSymbol {
  std::string path;
  WorkspaceSymbol symbol;
};

class Workspace {
public:
  /// Built from the index of the last text at this path, so an edit costs little.
  syntax::IndexRef indexOf(const SourceRef& file, Language language);
  /// Null if the file cannot be read. One that is open under another path, through a link, has that path.
  syntax::IndexRef indexAt(const std::string& path, Language language, const FileSystem& files);
  void dropIndex(const std::string& path);
  void setOpenFiles(const std::vector<std::string>& paths);

  void record(const std::string& path, FileSummary summary);
  /// A file, or all in a folder.
  void remove(const std::string& path);
  /// Removes all the others.
  void keepOnly(const std::set<std::string>& paths);

  /// Builds the graph anew if a summary has changed it, or if `isForced`, since the disk may have.
  void linkIncludes(const FileSystem& files, bool isForced = false);
  /// As of the last linkIncludes.
  std::shared_ptr<const IncludeGraph> includeGraph() const;
  /// A file that nothing includes and that includes this one, perhaps through others; else empty.
  std::string rootIncluderOf(const std::string& path) const;
  /// The best matches first.
  std::vector<FoundSymbol> search(std::string_view query, std::size_t most) const;
  /// The files that define a function or a variable of just this name.
  std::vector<std::string> filesDefining(std::string_view name) const;

  /// The folders in which `.include "name"` would find a file.
  std::vector<std::string> foldersHolding(const std::string& name) const;

  /// Why some of the workspace's files have no summary; empty if all have one.
  std::string whyIncomplete() const;
  void setIncomplete(std::string reason);

private:
  struct Cached {
    std::mutex building;
    syntax::IndexRef index;
    std::uint64_t lastUse = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Cached>> cache_;
  std::uint64_t uses_ = 0;
  /// By their real paths.
  std::map<std::string, std::string> openFiles_;
  std::map<std::string, FileSummary> summaries_;
  std::string whyIncomplete_;
  std::shared_ptr<const IncludeGraph> graph_ = std::make_shared<IncludeGraph>();
  bool graphIsOutdated_ = false;
  /// Held while a graph is built, so that an older one never replaces a newer.
  std::mutex linking_;
};

FileSummary summarise(const syntax::Index& index, std::vector<std::string> includeDirs);

enum class Match { Exact, Prefix, Inside, Scattered, None };
/// In either case. `Scattered` means that the query's characters come in order.
Match matchOf(std::string_view query, std::string_view name);

} // namespace wavelens

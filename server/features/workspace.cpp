#include "features/workspace.h"

#include "syntax/columns.h"
#include "target/options.h"
#include "text/strings.h"

namespace wavelens {
namespace {

constexpr std::size_t MostCachedIndexes = 64;

bool equalLetters(char a, char b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return lower(a) == lower(b);
}

void addSymbols(const std::vector<OutlineItem>& items, Columns& columns,
                std::vector<WorkspaceSymbol>& symbols) {
  for (const OutlineItem& item : items) {
    // Generated kernels have thousands of labels each, which the file's own outline lists.
    if (item.kind != OutlineKind::Label && item.kind != OutlineKind::Block &&
        item.kind != OutlineKind::Declaration)
      symbols.push_back({item.name, item.kind, columns.position(item.selection.begin),
                         columns.position(item.selection.end)});
    addSymbols(item.children, columns, symbols);
  }
}

} // namespace

Match matchOf(std::string_view query, std::string_view name) {
  std::size_t matched = 0;
  for (const char c : name)
    matched += matched < query.size() && equalLetters(c, query[matched]);
  if (matched < query.size())
    return Match::None;
  const auto found = std::search(name.begin(), name.end(), query.begin(), query.end(), equalLetters);
  if (found == name.begin())
    return name.size() == query.size() ? Match::Exact : Match::Prefix;
  return found == name.end() ? Match::Scattered : Match::Inside;
}

syntax::IndexRef Workspace::indexOf(const SourceRef& file, Language language) {
  std::shared_ptr<Cached> cached;
  {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Cached>& slot = cache_[file->path()];
    cached = slot = slot ? slot : std::make_shared<Cached>();
    cached->lastUse = ++uses_;
    if (cache_.size() > MostCachedIndexes)
      cache_.erase(std::min_element(cache_.begin(), cache_.end(), [](const auto& a, const auto& b) {
        return a.second->lastUse < b.second->lastUse;
      }));
  }
  const std::scoped_lock lock(cached->building);
  syntax::IndexRef& index = cached->index;
  if (!index || index->language() != language ||
      (index->source() != file && index->file().text() != file->text()))
    index = std::make_shared<syntax::Index>(file, language, index.get());
  return index;
}

syntax::IndexRef Workspace::indexAt(const std::string& path, Language language, const FileSystem& files) {
  const SourceRef file = files.read(path, Limits().fileBytes()).file;
  return file ? indexOf(file, language) : nullptr;
}

void Workspace::dropIndex(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  cache_.erase(path);
}

void Workspace::record(const std::string& path, FileSummary summary) {
  const std::scoped_lock lock(mutex_);
  summaries_[path] = std::move(summary);
}

void Workspace::remove(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  summaries_.erase(path);
  // '0' follows '/', so these bound the paths in the folder.
  summaries_.erase(summaries_.lower_bound(path + '/'), summaries_.lower_bound(path + '0'));
}

void Workspace::keepOnly(const std::set<std::string>& paths) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(summaries_, [&](const auto& entry) { return !paths.contains(entry.first); });
}

std::vector<std::string> Workspace::includersOf(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> includers;
  for (const auto& [includer, summary] : summaries_)
    if (includer != path &&
        std::find(summary.includes.begin(), summary.includes.end(), path) != summary.includes.end())
      includers.push_back(includer);
  return includers;
}

std::string Workspace::rootIncluderOf(const std::string& path) const {
  std::vector<std::string> queue{path};
  std::set<std::string> seen{path};
  std::string fragment;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::string file = queue[next];
    const std::vector<std::string> includers = includersOf(file);
    if (next > 0 && includers.empty() && !lowerCase(file).ends_with(".inc"))
      return file;
    if (next > 0 && includers.empty() && fragment.empty())
      fragment = file;
    for (const std::string& includer : includers)
      if (seen.insert(includer).second)
        queue.push_back(includer);
  }
  return fragment;
}

std::vector<FoundSymbol> Workspace::search(std::string_view query, std::size_t most) const {
  const std::scoped_lock lock(mutex_);
  std::map<Match, std::vector<FoundSymbol>> ranks;
  for (const auto& [path, summary] : summaries_)
    for (const WorkspaceSymbol& symbol : summary.symbols)
      if (const Match match = matchOf(query, symbol.name); match != Match::None && ranks[match].size() < most)
        ranks[match].push_back({path, symbol});
  std::vector<FoundSymbol> found;
  for (auto& [match, symbols] : ranks)
    std::move(symbols.begin(), symbols.end(), std::back_inserter(found));
  found.resize(std::min(found.size(), most));
  return found;
}

std::vector<std::string> Workspace::filesDefining(std::string_view name) const {
  const auto defines = [&](const WorkspaceSymbol& symbol) {
    return symbol.name == name &&
           (symbol.kind == OutlineKind::Function || symbol.kind == OutlineKind::Variable);
  };
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> paths;
  for (const auto& [path, summary] : summaries_)
    if (std::any_of(summary.symbols.begin(), summary.symbols.end(), defines))
      paths.push_back(path);
  return paths;
}

std::string findIncluded(std::string_view written, const std::string& from,
                         const std::vector<std::string>& includeDirs, const FileSystem& files) {
  std::vector<std::string> folders{folderOf(from)};
  folders.insert(folders.end(), includeDirs.begin(), includeDirs.end());
  for (const std::string& folder : folders) {
    if (folder.empty() && !written.starts_with('/'))
      continue;
    // A limit of no bytes asks whether the file is there without reading it.
    std::string path = normalPath(written, folder);
    if (const ReadResult result = files.read(path, 0);
        result.file || result.failure == ReadResult::Failure::TooLarge)
      return path;
  }
  return {};
}

FileSummary summarise(const syntax::Index& index, const std::vector<std::string>& includeDirs,
                      const FileSystem& files) {
  FileSummary summary;
  Columns columns(index.file());
  addSymbols(outlineOf(index), columns, summary.symbols);
  std::set<std::string_view> seen;
  for (const syntax::Token& include : index.structure().includes) {
    const std::string_view written = index.text(include);
    if (!seen.insert(written).second)
      continue;
    // A file that is not there yet would be made beside its includer.
    const std::string found = findIncluded(written, index.file().path(), includeDirs, files);
    summary.includes.push_back(found.empty() ? normalPath(written, folderOf(index.file().path())) : found);
  }
  return summary;
}

} // namespace wavelens

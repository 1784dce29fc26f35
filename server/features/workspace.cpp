#include "features/workspace.h"

#include "syntax/columns.h"
#include "target/options.h"
#include "text/demangle.h"
#include "text/strings.h"

#include <utility>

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
                         columns.position(item.selection.end), shortName(item.name)});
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
  std::string open = realPath(path);
  {
    const std::scoped_lock lock(mutex_);
    const auto found = openFiles_.find(open);
    open = found == openFiles_.end() ? path : found->second;
  }
  const SourceRef file = files.read(open, Limits().fileBytes()).file;
  return file ? indexOf(file, language) : nullptr;
}

void Workspace::dropIndex(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  cache_.erase(path);
}

void Workspace::setOpenFiles(const std::vector<std::string>& paths) {
  std::map<std::string, std::string> open;
  for (const std::string& path : paths)
    open.emplace(realPath(path), path);
  const std::scoped_lock lock(mutex_);
  openFiles_ = std::move(open);
}

void Workspace::record(const std::string& path, FileSummary summary) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, isNew] = summaries_.try_emplace(path);
  graphIsOutdated_ |= isNew || entry->second.includes != summary.includes;
  entry->second = std::move(summary);
}

void Workspace::remove(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const std::size_t before = summaries_.size();
  summaries_.erase(path);
  // '0' follows '/', so these bound the paths in the folder.
  summaries_.erase(summaries_.lower_bound(path + '/'), summaries_.lower_bound(path + '0'));
  graphIsOutdated_ |= summaries_.size() != before;
}

void Workspace::keepOnly(const std::set<std::string>& paths) {
  const std::scoped_lock lock(mutex_);
  graphIsOutdated_ |=
      std::erase_if(summaries_, [&](const auto& entry) { return !paths.contains(entry.first); }) > 0;
}

void Workspace::linkIncludes(const FileSystem& files, bool isForced) {
  const std::scoped_lock building(linking_);
  std::unique_lock lock(mutex_);
  if (!std::exchange(graphIsOutdated_, false) && !isForced)
    return;
  std::map<std::string, Includes> sources;
  for (const auto& [path, summary] : summaries_)
    sources.emplace_hint(sources.end(), path, summary.includes);
  lock.unlock();
  auto graph = std::make_shared<IncludeGraph>(sources, files);
  lock.lock();
  graph_ = std::move(graph);
}

std::shared_ptr<const IncludeGraph> Workspace::includeGraph() const {
  const std::scoped_lock lock(mutex_);
  return graph_;
}

std::string Workspace::rootIncluderOf(const std::string& path) const {
  std::vector<std::string> queue{path};
  std::set<std::string> seen{path};
  std::string fragment;
  const std::shared_ptr<const IncludeGraph> graph = includeGraph();
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::string file = queue[next];
    const std::vector<std::string> includers = graph->includersOf(file);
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
    for (const WorkspaceSymbol& symbol : summary.symbols) {
      // Editors filter the answer by the query again, so a symbol goes by the name that matched.
      const std::string& name = query.starts_with("_Z") ? symbol.name : symbol.shortName;
      if (const Match match = matchOf(query, name); match != Match::None && ranks[match].size() < most)
        ranks[match].emplace_back(path, symbol).symbol.name = name;
    }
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

std::vector<std::string> Workspace::foldersHolding(const std::string& name) const {
  const std::string ending = normalPath(name, "/");
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> folders;
  for (const auto& [path, summary] : summaries_)
    if (const std::string folder = path.substr(0, path.size() - ending.size());
        path.ends_with(ending) && normalPath(name, folder) == path)
      folders.push_back(folder);
  return folders;
}

std::string Workspace::whyIncomplete() const {
  const std::scoped_lock lock(mutex_);
  return whyIncomplete_;
}

void Workspace::setIncomplete(std::string reason) {
  const std::scoped_lock lock(mutex_);
  whyIncomplete_ = std::move(reason);
}

FileSummary summarise(const syntax::Index& index, std::vector<std::string> includeDirs) {
  FileSummary summary{.includes = {.folders = std::move(includeDirs)}};
  Columns columns(index.file());
  addSymbols(outlineOf(index), columns, summary.symbols);
  std::set<std::string_view> names;
  for (const syntax::Token& include : index.structure().includes)
    names.insert(index.text(include));
  summary.includes.names.assign(names.begin(), names.end());
  return summary;
}

} // namespace wavelens

#include "lsp/workspace_indexer.h"

#include "target/configuration.h"
#include "text/strings.h"

#include <deque>
#include <filesystem>
#include <utility>

namespace wavelens::lsp {
namespace {

namespace fs = std::filesystem;

/// A workspace may be a whole home folder.
constexpr std::size_t MostFiles = 50'000;
/// A larger file's symbols are indexed when it is opened, unless it includes something.
constexpr std::uint64_t LargestFile = 32 << 20;

/// Collects the source files in folders.
class SourceSearch {
public:
  explicit SourceSearch(const std::atomic<bool>& isStopped) : isStopped_(isStopped) {}

  void addTree(const std::string& root) {
    // Links come last, so that a folder that has a plain path is known by it.
    std::deque<std::string> open{root};
    while (!open.empty() && !isStopped_ && !isFull()) {
      const std::string folder = std::move(open.front());
      open.pop_front();
      if (visited_.insert(realPath(folder)).second)
        addFolder(folder, &open);
    }
  }

  /// Its subfolders go to `open`, unless that is null.
  void addFolder(const std::string& folder, std::deque<std::string>* open = nullptr) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end && !isFull();
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (!entry->is_directory(error)) {
        if (languageOfPath(name))
          paths.insert(entry->path());
      } else if (open && !name.starts_with('.') && name != "node_modules") {
        open->insert(entry->is_symlink(error) ? open->end() : open->begin(), entry->path());
      }
    }
  }

  bool isFull() const { return paths.size() > MostFiles; }

  std::set<std::string> paths;

private:
  const std::atomic<bool>& isStopped_;
  std::set<std::string> visited_;
};

} // namespace

/// One bar in the editor, from construction to destruction.
class WorkspaceIndexer::Progress {
public:
  Progress(Session& session, unsigned number, std::size_t total)
      : state_(std::make_shared<State>(session, concat("wavelens/indexing/", number))), total_(total) {
    if (total == 0 || !session.clientSupports("window.workDoneProgress"))
      return;
    // The token may be used only once the editor has agreed, and the scan does not wait for that.
    session.request(
        "window/workDoneProgress/create", json::Object{{"token", state_->token}},
        [state = state_](const std::optional<json::Value>& reply) {
          const std::scoped_lock lock(state->mutex);
          state->isShown = reply.has_value();
          state->send(json::Object{{"kind", "begin"}, {"title", "Indexing AMDGPU files"}, {"percentage", 0}});
          if (state->isOver)
            state->send(json::Object{{"kind", "end"}});
        });
  }
  ~Progress() {
    const std::scoped_lock lock(state_->mutex);
    state_->isOver = true;
    state_->send(json::Object{{"kind", "end"}});
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance() {
    const std::size_t before = done_++ * 100 / total_;
    const std::scoped_lock lock(state_->mutex);
    if (const std::size_t percentage = done_ * 100 / total_; percentage != before)
      state_->send(json::Object{
          {"kind", "report"}, {"message", concat(done_, '/', total_)}, {"percentage", percentage}});
  }

private:
  struct State {
    State(Session& session, std::string token) : session(session), token(std::move(token)) {}

    void send(json::Object value) const {
      if (isShown)
        session.notify("$/progress", json::Object{{"token", token}, {"value", std::move(value)}});
    }

    Session& session;
    std::string token;
    std::mutex mutex;
    bool isShown = false;
    bool isOver = false;
  };

  std::shared_ptr<State> state_;
  std::size_t total_;
  std::size_t done_ = 0;
};

WorkspaceIndexer::WorkspaceIndexer(Session& session, std::shared_ptr<Workspace> workspace)
    : session_(session), workspace_(std::move(workspace)), thread_([this] { work(); }) {}

void WorkspaceIndexer::scanFolders() {
  const std::scoped_lock lock(mutex_);
  ++scansRequested_;
  wake_.notify_one();
}

void WorkspaceIndexer::scanAndWait(const Cancellation& cancellation) {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  const std::uint64_t request = ++scansRequested_;
  wake_.notify_one();
  while (!scanned_.wait_for(lock, 50ms, [&] { return isStopped_ || scansServed_ >= request; }))
    cancellation.check();
  if (isStopped_)
    throw Cancelled{};
}

void WorkspaceIndexer::update(const std::vector<std::string>& paths) {
  const std::scoped_lock lock(mutex_);
  changed_.insert(paths.begin(), paths.end());
  wake_.notify_one();
}

void WorkspaceIndexer::stop() {
  {
    const std::scoped_lock lock(mutex_);
    isStopped_ = true;
    wake_.notify_one();
  }
  if (thread_.joinable())
    thread_.join();
}

void WorkspaceIndexer::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return isStopped_ || scansServed_ < scansRequested_ || !changed_.empty(); });
    if (isStopped_)
      return;
    const std::set<std::string> changed = std::exchange(changed_, {});
    const std::uint64_t serves = scansRequested_;
    // A project file may add folders to search for includes.
    const bool scans =
        scansServed_ < serves ||
        std::ranges::any_of(changed, [&](const std::string& path) { return projectFiles_.contains(path); });
    lock.unlock();
    for (const std::string& path : changed)
      index(path);
    if (scans)
      scan();
    linkIncludes(scans);
    revisitFragments();
    lock.lock();
    scansServed_ = serves;
    scanned_.notify_all();
  }
}

/// Reads only the files that are new or have changed.
void WorkspaceIndexer::scan() {
  const std::pair readUnder(session_.settings().fallback.includeDirs, session_.settings().limits.fileMiB);
  {
    const std::scoped_lock lock(mutex_);
    const auto hasChanged = [](const auto& entry) { return FileStamp::of(entry.first) != entry.second; };
    if (std::exchange(readUnder_, readUnder) != readUnder || std::ranges::any_of(projectFiles_, hasChanged)) {
      stamps_.clear();
      projectFiles_.clear();
      summarised_.clear();
    }
  }
  SourceSearch search(isStopped_);
  for (const std::string& folder : session_.workspaceFolders())
    search.addTree(folder);
  for (const Document& document : session_.documents()) {
    const std::string& path = document.file->path();
    search.paths.insert(path);
    if (!isInWorkspace(path) && document.language == Language::Assembly && !folderOf(path).empty())
      search.addFolder(folderOf(path));
  }
  const bool isFull = search.isFull();
  std::set<std::string>& paths = search.paths;
  paths.insert(includedOnly_.begin(), includedOnly_.end());
  workspace_->keepOnly(paths);
  std::erase_if(stamps_, [&](const auto& entry) { return !paths.contains(entry.first); });
  std::erase_if(tooLarge_, [&](const std::string& path) { return !paths.contains(path); });

  summariseOpenDocuments();
  std::erase_if(paths, [&](const std::string& path) {
    const auto stamp = stamps_.find(path);
    return session_.documentAt(path) || (stamp != stamps_.end() && stamp->second == FileStamp::of(path));
  });
  Progress progress(session_, ++progressBars_, paths.size());
  for (const std::string& path : paths) {
    indexOnDisk(path, session_.files());
    progress.advance();
  }
  workspace_->setIncomplete(
      isFull              ? concat("the workspace has more than ", MostFiles, " source files")
      : tooLarge_.empty() ? ""
                          : concat(*tooLarge_.begin(), " is larger than the setting limits.fileMiB allows"));
}

/// An included file counts whatever its name and its place, since it may include others in turn.
void WorkspaceIndexer::linkIncludes(bool isForced) {
  const FileSystem files = session_.files();
  for (bool hasMore = true; hasMore && !isStopped_;) {
    workspace_->linkIncludes(files, std::exchange(isForced, false));
    hasMore = false;
    const std::shared_ptr<const IncludeGraph> graph = workspace_->includeGraph();
    for (const std::string& path : graph->unknownFiles()) {
      if (!includedOnly_.insert(path).second)
        continue;
      indexOnDisk(path, files);
      hasMore = true;
    }
  }
}

bool WorkspaceIndexer::isInWorkspace(const std::string& path) const {
  const std::vector<std::string> folders = session_.workspaceFolders();
  return std::any_of(folders.begin(), folders.end(), [&](const std::string& folder) {
    return path.starts_with(folder + '/') || folder == "/";
  });
}

void WorkspaceIndexer::index(const std::string& path) {
  const FileSystem files = session_.files();
  SourceSearch search(isStopped_);
  std::error_code error;
  stamps_.erase(path);
  if (const std::optional<Document> document = session_.documentAt(path)) {
    summariseFile(*workspace_->indexOf(document->file, document->language), files);
    // With no workspace around it, a fragment's includer is most likely beside it.
    if (!isInWorkspace(path) && lowerCase(path).ends_with(".inc") && !folderOf(path).empty())
      search.addFolder(folderOf(path));
  } else if (includedOnly_.contains(path) || (isInWorkspace(path) && fs::is_regular_file(path, error))) {
    workspace_->dropIndex(path);
    if (includedOnly_.contains(path) || languageOfPath(path))
      search.paths.insert(path);
  } else {
    workspace_->dropIndex(path);
    workspace_->remove(path);
    // '0' follows '/', so these bound the paths in the folder.
    stamps_.erase(stamps_.lower_bound(path + '/'), stamps_.lower_bound(path + '0'));
    if (isInWorkspace(path) && !fileNameOf(path).starts_with('.'))
      search.addTree(path);
  }
  for (const std::string& source : search.paths)
    if (!session_.documentAt(source))
      indexOnDisk(source, files);
}

void WorkspaceIndexer::indexOnDisk(const std::string& path, const FileSystem& files) {
  if (isStopped_)
    return;
  stamps_[path] = FileStamp::of(path);
  const Language language = languageOfPath(path).value_or(Language::Assembly);
  const bool mayInclude = language == Language::Assembly;
  const ReadResult read = files.read(path, mayInclude ? session_.settings().limits.fileBytes() : LargestFile);
  tooLarge_.erase(path);
  if (mayInclude && read.failure == ReadResult::Failure::TooLarge)
    tooLarge_.insert(path);
  if (read.file && (read.file->text().size() <= LargestFile ||
                    llvm::StringRef(read.file->text()).contains_insensitive(".include")))
    summariseFile(syntax::Index(read.file, language), files);
  else
    workspace_->remove(path);
}

void WorkspaceIndexer::summariseFile(const syntax::Index& index, const FileSystem& files) {
  Configuration configuration;
  if (!index.structure().includes.empty())
    configuration = configure(index.file(), index.language(), {}, session_.settings().fallback, files);
  workspace_->record(index.file().path(), summarise(index, std::move(configuration.options.includeDirs)));
  const std::scoped_lock lock(mutex_);
  for (const std::string& path : configuration.consulted)
    if (!projectFiles_.contains(path))
      projectFiles_[path] = FileStamp::of(path);
}

void WorkspaceIndexer::summariseOpenDocuments() {
  std::map<std::string, std::weak_ptr<const SourceFile>> known;
  {
    const std::scoped_lock lock(mutex_);
    known = summarised_;
  }
  std::map<std::string, std::weak_ptr<const SourceFile>> now;
  std::vector<std::string> paths;
  for (const Document& document : session_.documents()) {
    paths.push_back(document.file->path());
    now[document.file->path()] = document.file;
    if (known[document.file->path()].lock() != document.file)
      summariseFile(*workspace_->indexOf(document.file, document.language), session_.files());
  }
  workspace_->setOpenFiles(paths);
  workspace_->linkIncludes(session_.files());
  const std::scoped_lock lock(mutex_);
  summarised_ = std::move(now);
}

std::string WorkspaceIndexer::includerOf(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return includersGiven_[path] = workspace_->rootIncluderOf(path);
}

void WorkspaceIndexer::revisitFragments() {
  std::set<std::string> open;
  for (const Document& document : session_.documents())
    open.insert(document.file->path());
  std::vector<std::string> outdated;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [path, includer] : includersGiven_)
      if (open.contains(path) && workspace_->rootIncluderOf(path) != includer)
        outdated.push_back(path);
    for (const std::string& path : outdated)
      includersGiven_.erase(path);
  }
  for (const std::string& path : outdated)
    session_.analyseAgain(path);
}

} // namespace wavelens::lsp

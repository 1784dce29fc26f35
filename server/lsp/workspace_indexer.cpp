#include "lsp/workspace_indexer.h"

#include "target/configuration.h"
#include "text/strings.h"

#include <filesystem>
#include <utility>

namespace wavelens::lsp {
namespace {

namespace fs = std::filesystem;

/// A workspace may be a whole home folder.
constexpr std::size_t MostFiles = 50'000;
/// Larger files are indexed when they are opened.
constexpr std::uint64_t LargestFile = 32 << 20;

/// Links to folders are not followed, so no walk goes round in circles.
void findSources(const std::string& folder, bool isRecursive, const std::atomic<bool>& isStopped,
                 std::set<std::string>& paths) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end && !isStopped && paths.size() < MostFiles; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!isRecursive || name.starts_with('.') || name == "node_modules")
      entry.disable_recursion_pending();
    if (languageOfPath(name))
      paths.insert(normalPath(entry->path().native()));
  }
}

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
  wantsScan_ = true;
  workspace_->isBeingScanned = true;
  wake_.notify_one();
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
    wake_.wait(lock, [&] { return isStopped_ || wantsScan_ || !changed_.empty(); });
    if (isStopped_)
      return;
    const std::set<std::string> changed = std::exchange(changed_, {});
    const bool wantsScan = std::exchange(wantsScan_, false);
    lock.unlock();
    for (const std::string& path : changed)
      index(path);
    // A project file may add folders to search for includes.
    if (std::any_of(changed.begin(), changed.end(),
                    [](const std::string& path) { return fileNameOf(path) == ".wavelens.json"; }))
      scanned_.reset();
    if (wantsScan || !scanned_)
      scan();
    revisitFragments();
    lock.lock();
    workspace_->isBeingScanned = wantsScan_;
  }
}

void WorkspaceIndexer::scan() {
  const std::pair conditions(session_.workspaceFolders(), session_.settings().fallback);
  if (std::exchange(scanned_, conditions) == conditions)
    return;
  std::set<std::string> paths;
  for (const std::string& folder : conditions.first)
    findSources(folder, true, isStopped_, paths);
  for (const Document& document : session_.documents())
    paths.insert(document.file->path());
  workspace_->keepOnly(paths);
  Progress progress(session_, ++scans_, paths.size());
  for (const std::string& path : paths) {
    if (isStopped_)
      return;
    index(path);
    progress.advance();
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
  std::set<std::string> paths;
  std::error_code error;
  if (const std::optional<Document> document = session_.documentAt(path)) {
    summariseFile(*workspace_->indexOf(document->file, document->language), files);
    // With no workspace around it, a fragment's includer is most likely beside it.
    if (!isInWorkspace(path) && lowerCase(path).ends_with(".inc") && !folderOf(path).empty())
      findSources(folderOf(path), false, isStopped_, paths);
  } else {
    workspace_->dropIndex(path);
    if (!isInWorkspace(path) || !fs::is_regular_file(path, error))
      workspace_->remove(path);
    if (isInWorkspace(path) && fs::is_directory(path, error))
      findSources(path, true, isStopped_, paths);
    else if (isInWorkspace(path) && languageOfPath(path))
      paths.insert(path);
  }
  for (const std::string& source : paths)
    if (const SourceRef file = isStopped_ ? nullptr : files.read(source, LargestFile).file)
      summariseFile(syntax::Index(file, *languageOfPath(source)), files);
}

void WorkspaceIndexer::summariseFile(const syntax::Index& index, const FileSystem& files) {
  const bool includes = !index.structure().includes.empty();
  const Options options =
      includes ? configure(index.file(), index.language(), {}, session_.settings().fallback, files).options
               : Options();
  workspace_->record(index.file().path(), summarise(index, options.includeDirs, files));
}

void WorkspaceIndexer::summariseOpenDocuments() {
  std::map<std::string, std::weak_ptr<const SourceFile>> known;
  {
    const std::scoped_lock lock(mutex_);
    known = summarised_;
  }
  std::map<std::string, std::weak_ptr<const SourceFile>> now;
  for (const Document& document : session_.documents()) {
    now[document.file->path()] = document.file;
    if (known[document.file->path()].lock() != document.file)
      summariseFile(*workspace_->indexOf(document.file, document.language), session_.files());
  }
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

// The open documents, and the threads that keep their snapshots current. Nothing is delayed: a run starts on
// the keystroke, since its quick result is what the user waits for.
#include "lsp/scheduler.h"

#include "target/launch_options.h"
#include "text/strings.h"

#include <utility>

namespace wavelens::lsp {
namespace {

bool isFragment(const std::string& path) { return lowerCase(path).ends_with(".inc"); }

/// `path` may be a folder.
bool isAtOrUnder(const std::string& file, const std::string& path) {
  return file.starts_with(path) && (file.size() == path.size() || file[path.size()] == '/');
}

bool dependsOn(const SnapshotRef& snapshot, const std::string& path) {
  return snapshot && std::ranges::any_of(snapshot->dependencies,
                                         [&](const std::string& file) { return isAtOrUnder(file, path); });
}

/// Another run of the same text may fare better: a busy machine or a kill from outside can be the cause.
bool wasCutShort(const Snapshot& snapshot) {
  return std::ranges::any_of(
      snapshot.diagnostics, [](const Diagnostic& d) { return isOneOf(d.code, {"limit", "compiler-crash"}); });
}

bool wasKilled(const Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.diagnostics, [](const Diagnostic& d) {
    return d.code == "compiler-crash" && contains(d.message, " was killed");
  });
}

} // namespace

Scheduler::Scheduler(Hooks hooks, unsigned parallelRuns)
    : hooks_(std::move(hooks)), parallelRuns_(parallelRuns) {
  // For the document being typed in, and for its cancelled run while that winds down.
  constexpr unsigned SpareThreads = 2;
  for (unsigned i = 0; i < parallelRuns + SpareThreads; ++i)
    threads_.emplace_back([this] { work(); });
}

Scheduler::~Scheduler() { stop(); }

void Scheduler::stop() {
  const std::scoped_lock lock(mutex_);
  isStopped_ = true;
  for (auto& [path, entry] : entries_)
    cancel(entry);
  wake_.notify_all();
}

void Scheduler::open(const Document& document) {
  const std::scoped_lock lock(mutex_);
  const std::string& path = document.file->path();
  Entry& entry = entries_[path];
  entry.document = document;
  entry.hasUnsavedEdits = false;
  files_.open(document.file);
  for (const auto& [otherPath, other] : entries_)
    if (entry.includer.empty() && isFragment(path) && !isFragment(otherPath) &&
        dependsOn(other.document.snapshot, path))
      entry.includer = otherPath;
  invalidate(entry);
  invalidateDependents(path, settings_.checkWhileTyping);
}

void Scheduler::edit(const SourceRef& file, std::int64_t version) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entryAt(file->path());
  if (!entry)
    return;
  entry->document.file = file;
  entry->document.version = version;
  files_.open(file);
  entry->hasUnsavedEdits = true;
  if (settings_.checkWhileTyping) {
    entry->isUrgent = true;
    schedule(*entry);
  } else if (!entry->waiters.empty()) {
    analyseForWaiters(*entry);
  }
  invalidateDependents(file->path(), settings_.checkWhileTyping);
}

void Scheduler::save(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (Entry* entry = entryAt(path)) {
    entry->owesDiagnostics = true;
    entry->hasUnsavedEdits = false;
    if (!entry->running || !settings_.checkWhileTyping)
      schedule(*entry);
  }
  invalidateDependents(path, /*checkNow=*/true);
}

void Scheduler::close(const std::string& path) {
  std::unique_lock lock(mutex_);
  auto node = entries_.extract(path);
  if (!node)
    return;
  cancel(node.mapped());
  files_.close(path);
  invalidateDependents(path, settings_.checkWhileTyping);
  lock.unlock();
  for (const Waiter& waiter : node.mapped().waiters)
    waiter.proceed(std::nullopt);
}

void Scheduler::changedOnDisk(const std::vector<std::string>& paths) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& path : paths)
    if (!entries_.contains(path))
      invalidateDependents(path, /*checkNow=*/true);
}

void Scheduler::pickGpu(const std::string& path, const std::string& cpu, const std::string& features,
                        const std::string& runLine) {
  const std::scoped_lock lock(mutex_);
  if (const Entry* entry = entryAt(path))
    pick(path, {.cpu = cpu, .features = features, .launches = entry->picked.launches, .runLine = runLine});
}

void Scheduler::pickLaunches(const std::string& path, const Launches& launches) {
  const std::scoped_lock lock(mutex_);
  if (const Entry* entry = entryAt(path))
    pick(path, {.cpu = entry->picked.cpu,
                .features = entry->picked.features,
                .launches = launches,
                .runLine = entry->picked.runLine});
}

void Scheduler::pick(const std::string& path, const Options& picked) {
  Entry& entry = *entryAt(path);
  if (std::exchange(entry.picked, picked) == picked)
    return;
  entry.owesDiagnostics = true;
  invalidate(entry);
  invalidateDependents(path, /*checkNow=*/true);
}

void Scheduler::analyseAgain(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (Entry* entry = entryAt(path))
    invalidate(*entry);
}

void Scheduler::configure(const Settings& settings) {
  const std::scoped_lock lock(mutex_);
  const Settings old = std::exchange(settings_, settings);
  if (old.fallback != settings.fallback || old.limits != settings.limits ||
      (settings.checkWhileTyping && !old.checkWhileTyping))
    for (auto& [path, entry] : entries_)
      invalidate(entry);
}

void Scheduler::whenAnalysed(const std::string& path, Waiter waiter) {
  std::unique_lock lock(mutex_);
  Entry* entry = entryAt(path);
  if (entry && !entry->satisfies(waiter)) {
    if (entry->waiters.empty() && !settings_.checkWhileTyping)
      analyseForWaiters(*entry);
    entry->waiters.push_back(std::move(waiter));
    return;
  }
  const std::optional<Document> document = entry ? std::optional(entry->document) : std::nullopt;
  lock.unlock();
  waiter.proceed(document);
}

void Scheduler::ifLatest(const Result& result, const std::function<void()>& action) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(result.document.file->path());
  if (found == entries_.end())
    return;
  const Document& now = found->second.document;
  if (result.isPreview ? now.file == result.document.file && !now.isAnalysed()
                       : now.snapshot == result.document.snapshot)
    action();
}

std::optional<Document> Scheduler::find(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(path);
  return found == entries_.end() ? std::nullopt : std::optional(found->second.document);
}

std::vector<Document> Scheduler::documents() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Document> documents;
  documents.reserve(entries_.size());
  for (const auto& [path, entry] : entries_)
    documents.push_back(entry.document);
  return documents;
}

FileSystem Scheduler::files() const {
  const std::scoped_lock lock(mutex_);
  return files_;
}

Settings Scheduler::settings() const {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

Scheduler::Entry* Scheduler::entryAt(const std::string& path) {
  const auto found = entries_.find(path);
  return found == entries_.end() ? nullptr : &found->second;
}

void Scheduler::cancel(Entry& entry) {
  if (const std::optional<Cancellation> running = std::exchange(entry.running, std::nullopt))
    running->cancel();
  cancelled_.notify_all();
}

void Scheduler::schedule(Entry& entry) {
  cancel(entry);
  entry.queuedAt = ++lastQueuedAt_;
  wake_.notify_one();
}

void Scheduler::invalidate(Entry& entry) {
  entry.isReusable = false;
  entry.owesDiagnostics |= !entry.hasUnsavedEdits;
  schedule(entry);
}

/// Where only saves are checked, a run may be of an older text. If that is the saved one, it goes on, and
/// `accept` starts the next.
void Scheduler::analyseForWaiters(Entry& entry) {
  entry.isUrgent = true;
  if (!entry.owesDiagnostics)
    schedule(entry);
}

void Scheduler::invalidateDependents(const std::string& path, bool checkNow) {
  for (auto& [dependent, entry] : entries_) {
    if (dependent == path)
      continue;
    const bool depends = isAtOrUnder(entry.includer, path) || dependsOn(entry.document.snapshot, path);
    if (depends && checkNow)
      invalidate(entry);
    else if (depends)
      entry.isReusable = false;
    if (entry.running)
      entry.changedWhileRunning.insert(path);
  }
}

/// An open fragment joins the first document that turns out to include it, and leaves one that no longer
/// does.
void Scheduler::updateIncluded(const Entry& includer) {
  const std::string& path = includer.document.file->path();
  if (isFragment(path))
    return;
  for (auto& [fragment, entry] : entries_) {
    const bool includes = isFragment(fragment) && dependsOn(includer.document.snapshot, fragment);
    if (includes ? entry.includer.empty() : entry.includer == path) {
      entry.includer = includes ? path : "";
      invalidate(entry);
    }
  }
}

/// The document being typed in comes first, then the one asked for last, which is likeliest to be on screen.
Scheduler::Entry* Scheduler::nextEntry() {
  Entry* best = nullptr;
  unsigned running = 0;
  for (auto& [path, entry] : entries_) {
    running += entry.running ? 1 : 0;
    if (entry.queuedAt != 0 &&
        (!best || std::pair(entry.isUrgent, entry.queuedAt) > std::pair(best->isUrgent, best->queuedAt)))
      best = &entry;
  }
  return best && (best->isUrgent || running < parallelRuns_) ? best : nullptr;
}

Scheduler::Run Scheduler::start(Entry& entry) {
  Run run{.document = entry.document,
          .request = {.file = entry.document.file,
                      .language = entry.document.language,
                      .chosen = entry.picked,
                      .fallback = settings_.fallback,
                      .limits = settings_.limits,
                      .files = files_,
                      .previous = entry.isReusable ? entry.document.snapshot : nullptr},
          .includer = entry.includer,
          .previousIsFinal = entry.isFinal,
          .previousStamps = entry.stamps};
  if (const Entry* includer = entryAt(entry.includer);
      includer && entry.picked.cpu.empty() && entry.picked.features.empty()) {
    run.request.chosen = includer->picked;
    run.request.chosen.launches = entry.picked.launches;
    inheritLaunches(run.request.chosen.launches, includer->picked.launches);
  }
  entry.queuedAt = 0;
  entry.isUrgent = false;
  entry.running = run.request.cancellation;
  entry.changedWhileRunning.clear();
  return run;
}

void Scheduler::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    Entry* entry = nullptr;
    wake_.wait(lock, [&] { return isStopped_ || (entry = nextEntry()); });
    if (isStopped_)
      return;
    Run run = start(*entry);
    // A cancelled run may have freed more than this one place.
    if (nextEntry())
      wake_.notify_one();
    lock.unlock();
    try {
      perform(run);
    } catch (const Cancelled&) {
      continue;
    }
  }
}

void Scheduler::perform(Run& run) {
  Request& request = run.request;
  findIncluder(run);
  if (request.previous && (stampsOf(*request.previous) != run.previousStamps ||
                           (request.previous->file == request.file && wasCutShort(*request.previous))))
    request.previous = nullptr;
  if (request.previous && request.previous->file == request.file && run.previousIsFinal)
    return accept(run, request.previous, /*isFinal=*/true);
  request.onQuickResult = [&](const SnapshotRef& snapshot) { accept(run, snapshot, /*isFinal=*/false); };
  request.onPreview = [&](const SnapshotRef& snapshot) { preview(run, snapshot); };
  SnapshotRef snapshot = hooks_.analyse(request);
  // The backend has tried again at once. Whatever kills its workers may be gone a little later.
  using namespace std::chrono_literals;
  for (auto delay = 250ms; wasKilled(*snapshot) && delay <= 8s; delay *= 2) {
    accept(run, snapshot, /*isFinal=*/false);
    pause(delay, request.cancellation);
    request.previous = nullptr;
    snapshot = hooks_.analyse(request);
  }
  accept(run, snapshot, /*isFinal=*/true);
}

void Scheduler::pause(std::chrono::milliseconds delay, const Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  cancelled_.wait_for(lock, delay, [&] { return cancellation.isCancelled(); });
  cancellation.check();
}

void Scheduler::findIncluder(Run& run) const {
  Request& request = run.request;
  if (run.includer.empty()) {
    // Fragments may include each other, also in a circle.
    std::set<std::string> seen;
    std::string path = request.file->path();
    while (isFragment(path) && seen.insert(path).second)
      path = hooks_.findIncluder(path);
    run.includer = isFragment(path) || seen.empty() ? "" : path;
  }
  if (!run.includer.empty())
    request.includer = request.files.read(run.includer, request.limits.fileBytes()).file;
}

Scheduler::Stamps Scheduler::stampsOf(const Snapshot& snapshot) {
  Stamps stamps;
  std::ranges::transform(snapshot.dependencies, std::back_inserter(stamps), FileStamp::of);
  return stamps;
}

void Scheduler::preview(const Run& run, const SnapshotRef& snapshot) const {
  Result result{.document = run.document, .isPreview = true};
  result.document.snapshot = snapshot;
  if (settings().checkWhileTyping && !run.request.cancellation.isCancelled())
    hooks_.onResult(result);
}

void Scheduler::accept(const Run& run, const SnapshotRef& snapshot, bool isFinal) {
  Stamps stamps = stampsOf(*snapshot);
  Result result{run.document, isFinal};
  result.document.snapshot = snapshot;

  std::unique_lock lock(mutex_);
  // Cancelling happens under the lock, so a run that is not cancelled here is its open document's one run.
  if (run.request.cancellation.isCancelled())
    return;
  Entry& entry = *entryAt(run.document.file->path());
  if (std::any_of(
          entry.changedWhileRunning.begin(), entry.changedWhileRunning.end(),
          [&](const std::string& path) { return path == run.includer || dependsOn(snapshot, path); })) {
    entry.isReusable = false;
    return schedule(entry);
  }
  // Freed after the lock is released.
  const SnapshotRef replaced = std::exchange(entry.document.snapshot, snapshot);
  entry.isReusable = true;
  entry.isFinal = isFinal;
  entry.stamps = std::move(stamps);
  entry.includer = run.request.includer ? run.includer : "";
  result.isToBeShown = settings_.checkWhileTyping || entry.owesDiagnostics;
  if (isFinal) {
    entry.running.reset();
    entry.owesDiagnostics = false;
    updateIncluded(entry);
    wake_.notify_one();
  }
  std::vector<Waiter> waiters;
  for (Waiter& waiter : std::exchange(entry.waiters, {}))
    (entry.satisfies(waiter) ? waiters : entry.waiters).push_back(std::move(waiter));
  if (isFinal && !entry.waiters.empty())
    schedule(entry);
  lock.unlock();

  hooks_.onResult(result);
  for (const Waiter& waiter : waiters)
    waiter.proceed(result.document);
}

} // namespace wavelens::lsp

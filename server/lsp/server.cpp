// The language server's life, and the notifications that change its state. All of that happens on the thread
// that reads messages, which waits for nothing but the next one.
#include "lsp/server.h"

#include "lsp/diagnostics.h"
#include "lsp/requests.h"
#include "lsp/text_sync.h"
#include "text/strings.h"

#include "support/trace.h"
#include "llvm/Support/Threading.h"

namespace wavelens::lsp {
namespace {

using Code = RequestError::Code;
using namespace std::chrono_literals;

constexpr int WarningMessage = 2;

std::string pathIn(const json::Object& params) { return pathOfUri(stringAt(params, "textDocument.uri")); }

std::string withoutLastSlash(std::string path) {
  if (path.size() > 1 && path.ends_with('/'))
    path.pop_back();
  return path;
}

/// The paths of a list of objects with a `uri`.
std::vector<std::string> pathsAt(const json::Object& params, std::string_view key) {
  std::vector<std::string> paths;
  if (const json::Value* list = lookUp(params, key); list && list->getAsArray())
    for (const json::Value& item : *list->getAsArray())
      if (item.getAsObject() && item.getAsObject()->getString("uri"))
        paths.push_back(withoutLastSlash(pathOfUri(stringAt(*item.getAsObject(), "uri"))));
  return paths;
}

/// More than the cores of a small machine, so that two runaway files do not hold up a third.
unsigned parallelRuns() { return std::clamp(llvm::hardware_concurrency().compute_thread_count(), 3U, 8U); }

class Server final : public Session {
public:
  Server()
      : scheduler_({.analyse = [this](const Request& request) { return analyse(request); },
                    .onResult = [this](const Scheduler::Result& result) { publish(result); },
                    .findIncluder =
                        [this](const std::string& path) { return findIncluder_ ? findIncluder_(path) : ""; }},
                   parallelRuns()),
        requests_(connection_, scheduler_) {}

  /// Gives the exit status.
  int run() {
    while (std::optional<Message> message = connection_.receive()) {
      if (message->kind == Message::Kind::Notification && message->method == "exit")
        break;
      handle(std::move(*message));
    }
    scheduler_.stop();
    requests_.drain(2s);
    tell(&Listener::stopping);
    connection_.flush(2s);
    return state_ == State::ShutDown ? EXIT_SUCCESS : EXIT_FAILURE;
  }

  void onRequest(std::string method, Prerequisite prerequisite, RequestHandler handler) override {
    requests_.route(std::move(method), prerequisite,
                    [handler = std::move(handler)](const json::Value& id, const Query& query) {
                      return Frame::reply(id, handler(query));
                    });
  }
  void onSerialisedRequest(std::string method, Prerequisite prerequisite,
                           std::function<std::string(const Query&)> handler) override {
    requests_.route(std::move(method), prerequisite,
                    [handler = std::move(handler)](const json::Value& id, const Query& query) {
                      return Frame::serialisedReply(id, handler(query));
                    });
  }
  void onNotification(std::string method, std::function<void(const json::Object&)> handler) override {
    notifications_[std::move(method)] = std::move(handler);
  }
  void listen(Listener listener) override { listeners_.push_back(std::move(listener)); }
  json::Object& capabilities() override { return capabilities_; }
  void addFixes(FixSource source) override { moreFixes_.push_back(std::move(source)); }
  void findIncludersWith(std::function<std::string(const std::string&)> finder) override {
    findIncluder_ = std::move(finder);
  }

  const json::Value* clientCapability(std::string_view path) const override {
    return lookUp(clientCapabilities_, path);
  }
  std::vector<std::string> workspaceFolders() const override {
    const std::scoped_lock lock(mutex_);
    return folders_;
  }
  Settings settings() const override { return scheduler_.settings(); }
  FileSystem files() const override { return scheduler_.files(); }
  std::vector<Document> documents() const override { return scheduler_.documents(); }
  std::optional<Document> documentAt(const std::string& path) const override { return scheduler_.find(path); }
  std::string uriOf(const std::string& path) const override {
    const std::optional<Document> document = scheduler_.find(path);
    return document ? document->uri : uriOfPath(path);
  }
  void analyseAgain(const std::string& path) override { scheduler_.analyseAgain(path); }
  Engine& engine() override { return engine_; }

  void notify(std::string_view method, json::Value params) override {
    connection_.send(Frame::notification(method, std::move(params)));
  }
  void request(std::string_view method, json::Value params,
               std::function<void(std::optional<json::Value>)> onReply = {}) override {
    const std::scoped_lock lock(mutex_);
    Frame frame = Frame::request(method, std::move(params), ++lastRequest_);
    if (onReply)
      awaitedReplies_[lastRequest_] = std::move(onReply);
    else if (method.ends_with("/refresh"))
      frame.topic = method;
    connection_.send(std::move(frame));
  }

private:
  enum class State : std::uint8_t { New, Serving, ShutDown };

  void handle(Message message) {
    const json::Value id = message.id;
    const Message::Kind kind = message.kind;
    const std::string method = message.method;
    const auto fail = [&](const RequestError& error) {
      if (kind == Message::Kind::Request || kind == Message::Kind::Malformed)
        connection_.send(Frame::failure(id, error));
      else
        log(concat("ignored ", method, ": ", error.message));
    };
    try {
      dispatch(std::move(message));
    } catch (const RequestError& error) {
      fail(error);
    } catch (const std::exception& error) {
      fail({Code::InternalError, error.what()});
    }
  }

  void dispatch(Message message) {
    switch (message.kind) {
    case Message::Kind::Malformed:
      throw RequestError(message.error);
    case Message::Kind::Reply:
      return takeReply(std::move(message));
    case Message::Kind::Request:
      return takeRequest(std::move(message));
    case Message::Kind::Notification:
      if (const auto found = notifications_.find(message.method);
          found != notifications_.end() && state_ == State::Serving)
        found->second(message.params);
    }
  }

  void takeReply(Message message) {
    std::unique_lock lock(mutex_);
    const auto node = awaitedReplies_.extract(message.id.getAsInteger().value_or(0));
    lock.unlock();
    if (node)
      node.mapped()(std::move(message.result));
  }

  void takeRequest(Message message) {
    const bool isInitialize = message.method == "initialize";
    if (state_ == State::ShutDown || (isInitialize && state_ != State::New))
      throw RequestError{Code::InvalidRequest,
                         isInitialize ? "the server is initialized already" : "the server is shut down"};
    if (isInitialize)
      return initialize(message);
    if (state_ == State::New)
      throw RequestError{Code::NotInitialized, "the first request must be initialize"};
    if (message.method != "shutdown")
      return requests_.begin(std::move(message));
    state_ = State::ShutDown;
    scheduler_.stop();
    requests_.shutDown(std::move(message.id));
  }

  void initialize(const Message& message) {
    const json::Object& params = message.params;
    if (const json::Object* stated = params.getObject("capabilities"))
      clientCapabilities_ = *stated;
    if (const std::optional<std::int64_t> process = params.getInteger("processId"))
      connection_.watchEditor(static_cast<int>(*process));
    std::vector<std::string> folders = pathsAt(params, "workspaceFolders");
    if (folders.empty() && params.getString("rootUri"))
      folders.push_back(withoutLastSlash(pathOfUri(stringAt(params, "rootUri"))));
    changeFolders(folders, {});
    if (const json::Object* options = params.getObject("initializationOptions"))
      initialSection_ = options->getObject("wavelens") ? *options->getObject("wavelens") : *options;
    const std::vector<std::string> complaints = applySettings();

    registerCore();
    registerFeatures(*this);
    registerViews(*this);
    registerInputs(*this);
    state_ = State::Serving;
    connection_.send(Frame::reply(
        message.id,
        json::Object{{"capabilities", json::Object(capabilities_)},
                     {"serverInfo", json::Object{{"name", "wavelens"}, {"version", WAVELENS_VERSION}}}}));
    complain(complaints);
  }

  void registerCore() {
    constexpr int IncrementalSync = 2;
    capabilities_["positionEncoding"] = "utf-16";
    capabilities_["textDocumentSync"] =
        json::Object{{"openClose", true}, {"change", IncrementalSync}, {"save", true}};
    registerCodeActions(*this, moreFixes_);
    capabilities_["workspace"] =
        json::Object{{"workspaceFolders", json::Object{{"supported", true}, {"changeNotifications", true}}}};

    using Handler = void (Server::*)(const json::Object&);
    const std::pair<const char*, Handler> handlers[] = {
        {"initialized", &Server::initialized},
        {"$/cancelRequest", &Server::cancelRequest},
        {"textDocument/didOpen", &Server::didOpen},
        {"textDocument/didChange", &Server::didChange},
        {"textDocument/didSave", &Server::didSave},
        {"textDocument/didClose", &Server::didClose},
        {"workspace/didChangeConfiguration", &Server::didChangeConfiguration},
        {"workspace/didChangeWatchedFiles", &Server::didChangeWatchedFiles},
        {"workspace/didChangeWorkspaceFolders", &Server::didChangeWorkspaceFolders},
        {"wavelens/setLaunch", &Server::setLaunch},
        {"wavelens/setTarget", &Server::setTarget}};
    for (const auto& [method, handler] : handlers)
      onNotification(method, std::bind_front(handler, this));
  }

  void initialized(const json::Object& /*params*/) {
    if (clientSupports("workspace.didChangeWatchedFiles.dynamicRegistration")) {
      // A folder that is renamed or deleted gives one event, with its own name.
      constexpr int CreatedOrDeleted = 5;
      json::Array watchers{json::Object{{"globPattern", "**/*.{s,S,asm,inc,amdgcn,h,mir,ll,llir}"}},
                           json::Object{{"globPattern", "**/.wavelens.json"}},
                           json::Object{{"globPattern", "**/*"}, {"kind", CreatedOrDeleted}}};
      json::Array registrations;
      registrations.push_back(
          json::Object{{"id", "wavelens-files"},
                       {"method", "workspace/didChangeWatchedFiles"},
                       {"registerOptions", json::Object{{"watchers", std::move(watchers)}}}});
      request("client/registerCapability", json::Object{{"registrations", std::move(registrations)}});
    }
    tell(&Listener::initialized);
  }

  void cancelRequest(const json::Object& params) {
    if (const json::Value* id = params.get("id"))
      requests_.cancel(*id);
  }

  void didOpen(const json::Object& params) {
    const Document document = openedDocument(params);
    requests_.documentEdited(document.file->path());
    scheduler_.open(document);
    tell(&Listener::opened, document);
  }

  void didChange(const json::Object& params) {
    std::optional<Document> document = scheduler_.find(pathIn(params));
    if (!document)
      throw RequestError{Code::InvalidParams, "the document is not open"};
    const Revision revision = revisionOf(*document, params);
    document->file = revision.after;
    document->version = versionIn(params);
    requests_.documentEdited(document->file->path());
    scheduler_.edit(document->file, document->version);
    tell(&Listener::edited, *document, revision.before, revision.change);
  }

  void didSave(const json::Object& params) {
    scheduler_.save(pathIn(params));
    if (const std::optional<Document> document = scheduler_.find(pathIn(params)))
      tell(&Listener::saved, *document);
  }

  void didClose(const json::Object& params) {
    const std::optional<Document> document = scheduler_.find(pathIn(params));
    if (!document)
      return;
    scheduler_.close(document->file->path());
    connection_.send(diagnosticsFrame({.uri = document->uri, .version = document->version}));
    tell(&Listener::closed, *document);
  }

  void didChangeConfiguration(const json::Object& params) {
    const auto take = [this](const json::Value* section) {
      if (!section || !section->getAsObject())
        return false;
      section_ = *section->getAsObject();
      complain(applySettings());
      return true;
    };
    // Some editors only say that something has changed.
    if (take(lookUp(params, "settings.wavelens")) || !clientSupports("workspace.configuration"))
      return;
    json::Array items;
    items.push_back(json::Object{{"section", "wavelens"}});
    request("workspace/configuration", json::Object{{"items", std::move(items)}},
            [take](std::optional<json::Value> reply) {
              if (reply && reply->getAsArray() && !reply->getAsArray()->empty())
                take(&reply->getAsArray()->front());
            });
  }

  void didChangeWatchedFiles(const json::Object& params) {
    const std::vector<std::string> paths = pathsAt(params, "changes");
    scheduler_.changedOnDisk(paths);
    tell(&Listener::filesChanged, paths);
  }

  void didChangeWorkspaceFolders(const json::Object& params) {
    changeFolders(pathsAt(params, "event.added"), pathsAt(params, "event.removed"));
    applySettings();
  }

  void setTarget(const json::Object& params) {
    scheduler_.pickGpu(pathOfUri(stringAt(params, "uri")), params.getString("cpu").value_or("").str(),
                       params.getString("features").value_or("").str(),
                       params.getString("runLine").value_or("").str());
  }

  void setLaunch(const json::Object& params) {
    const json::Value* kernels = params.get("kernels");
    const json::Object section{{"launch", json::Object{{"kernels", kernels ? *kernels : nullptr}}}};
    std::vector<std::string> complaints;
    scheduler_.pickLaunches(pathOfUri(stringAt(params, "uri")),
                            readSettings(section, {}, complaints).fallback.launches);
    complain(complaints);
  }

  void changeFolders(const std::vector<std::string>& added, const std::vector<std::string>& removed) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(folders_, [&](const std::string& folder) { return llvm::is_contained(removed, folder); });
    llvm::copy_if(added, std::back_inserter(folders_),
                  [](const std::string& folder) { return folder.starts_with('/'); });
  }

  /// Gives what is wrong with them.
  std::vector<std::string> applySettings() {
    std::vector<std::string> complaints;
    scheduler_.configure(readSettings(laidOver(initialSection_, section_), workspaceFolders(), complaints));
    tell(&Listener::settingsChanged);
    return complaints;
  }

  /// A workspace's settings are a file's text, and a pop-up would render links in it.
  void complain(const std::vector<std::string>& complaints) {
    for (const std::string& complaint : complaints)
      log("settings: " + complaint);
    if (!complaints.empty())
      notify("window/showMessage",
             json::Object{
                 {"type", WarningMessage},
                 {"message", "Some wavelens settings are wrong and were ignored. The log names them."}});
  }

  void log(std::string text) {
    notify("window/logMessage", json::Object{{"type", WarningMessage}, {"message", std::move(text)}});
  }

  SnapshotRef analyse(Request request) {
    applyScheme(request);
    return engine_.analyse(request);
  }

  Frame diagnosticsFrame(const Document& document) const {
    Frame frame = Frame::serialisedNotification("textDocument/publishDiagnostics",
                                                publishedDiagnostics(*this, document));
    frame.topic = "diagnostics of " + document.uri;
    return frame;
  }

  void publish(const Scheduler::Result& result) {
    const Document& document = result.document;
    std::vector<Frame> frames;
    if (result.isToBeShown)
      frames.push_back(diagnosticsFrame(document));
    if (result.isFinal) {
      frames.push_back(Frame::notification("wavelens/analysed", analysedNotice(*this, document)));
      frames.back().topic = "analysis of " + document.uri;
    }
    scheduler_.ifLatest(result, [&] {
      for (Frame& frame : frames)
        connection_.send(std::move(frame));
    });
    if (const std::optional<Document> now = scheduler_.find(document.file->path()); now && now->isAnalysed())
      tell(&Listener::analysed, *now);
  }

  template <typename Event, typename... Arguments>
  void tell(Event Listener::* event, const Arguments&... arguments) const {
    for (const Listener& listener : listeners_)
      if (listener.*event)
        (listener.*event)(arguments...);
  }

  // Set during `initialize`, before any other thread has work.
  json::Object clientCapabilities_;
  json::Object capabilities_;
  std::map<std::string, std::function<void(const json::Object&)>> notifications_;
  std::vector<Listener> listeners_;
  std::vector<FixSource> moreFixes_;
  std::function<std::string(const std::string&)> findIncluder_;

  State state_ = State::New;
  /// The settings of `initialize`, and the latest that the editor has sent since.
  json::Object initialSection_;
  json::Object section_;

  mutable std::mutex mutex_;
  std::vector<std::string> folders_;
  std::int64_t lastRequest_ = 0;
  std::map<std::int64_t, std::function<void(std::optional<json::Value>)>> awaitedReplies_;

  /// Before the engine, whose processes must not inherit the streams.
  Connection connection_;
  Engine engine_;
  Scheduler scheduler_;
  Requests requests_;
};

} // namespace

void serveAndExit() {
  // Never destroyed: a handler or a write may still be running, and the editor is waiting for us to go.
  Server server;
  const int status = server.run();
  std::fputs(trace::finish().c_str(), stderr);
  std::_Exit(status);
}

} // namespace wavelens::lsp

// What a group of handlers sees of the server: where to register, the open documents, and the way back to the
// editor. Framing, threads, cancellation and scheduling stay behind it.
#pragma once

#include "lsp/document.h"
#include "lsp/protocol.h"
#include "lsp/settings.h"
#include "text/file_system.h"

#include <functional>

namespace wavelens {
class Engine;
} // namespace wavelens

namespace wavelens::lsp {

/// What must be there before a handler runs. The document is the one at `textDocument.uri`, `uri` or
/// `item.uri`; a request that needs one that is not open is answered with null.
enum class Prerequisite {
  /// Query::document has no file unless the request names an open document.
  Nothing,
  /// The text as it was when the request came.
  Text,
  /// Also a snapshot of that very text; no thread is held meanwhile. If an edit comes first, a request with a
  /// position or a range fails with ContentModified, and any other waits for the new text.
  Analysis,
  /// Likewise, and from a full pass: a quick one leaves out the fixes that need a trial.
  FullAnalysis,
};

/// One request, with the world as it was when its turn came.
struct Query {
  json::Object params;
  Document document;
  /// The disk under all open buffers.
  FileSystem files;
  Settings settings;
  /// Long loops may check() it; the editor then gets RequestCancelled.
  Cancellation cancellation;

  /// `params.position` and `params.range`, in the document. They throw InvalidParams.
  Offset offset() const { return offsetAt(params, "position", *document.file); }
  Range range() const { return rangeAt(params, "range", *document.file); }
};

/// Runs on a pool of threads, so several may run at once. It may throw RequestError or Cancelled.
using RequestHandler = std::function<json::Value(const Query&)>;

/// Each may be left empty. `analysed` runs on an analysis thread and the others on the thread that reads
/// messages, in their order, so they must return at once.
struct Listener {
  /// From here on the server may send requests.
  std::function<void()> initialized;
  std::function<void(const Document&)> opened;
  /// `before` with `change.removed` replaced is the document's file.
  std::function<void(const Document&, const SourceRef& before, TextChange change)> edited;
  std::function<void(const Document&)> saved;
  std::function<void(const Document&)> closed;
  /// The document has a new snapshot of its current text, from a quick pass or from a full one.
  std::function<void(const Document&)> analysed;
  /// Files or folders that were made, changed or deleted on disk.
  std::function<void(const std::vector<std::string>& paths)> filesChanged;
  /// The settings or the workspace's folders.
  std::function<void()> settingsChanged;
  /// The last call before the process ends: stop and join your threads.
  std::function<void()> stopping;
};

/// A fix as an editor offers it: edits, or a command of the editor's own.
struct QuickFix {
  Fix fix;
  /// In place of the fix's edits, unless it is empty.
  std::string command;
  json::Array arguments;
};

using FixSource = std::function<std::vector<QuickFix>(const Query&, const Diagnostic&)>;

class Session {
public:
  // Only during registration, which happens inside `initialize`.

  virtual void onRequest(std::string method, Prerequisite prerequisite, RequestHandler handler) = 0;
  /// The handler gives its result as JSON text. For long lists, since each json::Object takes kilobytes.
  virtual void onSerialisedRequest(std::string method, Prerequisite prerequisite,
                                   std::function<std::string(const Query&)> handler) = 0;
  /// The handler runs on the thread that reads messages.
  virtual void onNotification(std::string method, std::function<void(const json::Object&)> handler) = 0;
  virtual void listen(Listener listener) = 0;
  /// The server's, such as "hoverProvider".
  virtual json::Object& capabilities() = 0;
  /// More quick fixes for a diagnostic of the query's snapshot, worked out when the editor asks for them.
  virtual void addFixes(FixSource source) = 0;
  /// Gives the path of a file that includes `path`, or an empty one. An analysis thread asks it about an
  /// `.inc` file that no open document includes.
  virtual void findIncludersWith(std::function<std::string(const std::string& path)> finder) = 0;

  // From any thread.

  /// By a dotted path, such as "window.workDoneProgress"; null if the editor did not state it.
  virtual const json::Value* clientCapability(std::string_view path) const = 0;
  bool clientSupports(std::string_view path) const {
    const json::Value* value = clientCapability(path);
    return value && value->getAsBoolean().value_or(false);
  }
  virtual std::vector<std::string> workspaceFolders() const = 0;
  virtual Settings settings() const = 0;
  virtual FileSystem files() const = 0;
  virtual std::vector<Document> documents() const = 0;
  virtual std::optional<Document> documentAt(const std::string& path) const = 0;
  virtual std::string uriOf(const std::string& path) const = 0;
  json::Value toLocation(const SourceFile& file, Range range) const {
    return json::Object{{"uri", uriOf(file.path())}, {"range", toRange(file, range)}};
  }
  /// Analyses an open document again, as when its includer has just been found.
  virtual void analyseAgain(const std::string& path) = 0;
  virtual Engine& engine() = 0;

  /// Neither ever blocks. `onReply` runs on the thread that reads messages, with nothing after an error.
  virtual void notify(std::string_view method, json::Value params) = 0;
  virtual void request(std::string_view method, json::Value params,
                       std::function<void(std::optional<json::Value>)> onReply = {}) = 0;

protected:
  ~Session() = default;
};

/// The groups of handlers. What they capture lives as long as the session.
void registerFeatures(Session& session);
void registerViews(Session& session);
void registerInputs(Session& session);

} // namespace wavelens::lsp

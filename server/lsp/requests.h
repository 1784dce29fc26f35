// The requests that still need an answer. Each gets exactly one, from its handler or from whatever makes it
// pointless first.
#pragma once

#include "lsp/connection.h"
#include "lsp/scheduler.h"
#include "lsp/session.h"

#include "llvm/Support/ThreadPool.h"

namespace wavelens::lsp {

class Requests {
public:
  using Handler = std::function<Frame(const json::Value& id, const Query&)>;

  Requests(Connection& connection, Scheduler& scheduler);

  // On the thread that reads messages.

  void route(std::string method, Prerequisite prerequisite, Handler handler);
  void begin(Message message);
  void cancel(const json::Value& id);
  /// Fails those that wait for an analysis and name a place in the document's old text.
  void documentEdited(const std::string& path);
  /// Cancels those that wait for an analysis, and answers `id` after the last of the others.
  void shutDown(json::Value id);
  /// Lets running handlers finish, but no longer than `patience`, and cancels the rest.
  void drain(std::chrono::milliseconds patience);

private:
  /// Counts the requests as they come. An editor may use one id twice, so an id cannot serve as a key.
  using RequestNumber = std::uint64_t;

  struct Route {
    Prerequisite prerequisite = Prerequisite::Nothing;
    Handler handler;
  };

  struct Pending {
    json::Value id = nullptr;
    Cancellation cancellation;
    /// The path of the document whose analysis it waits for, if any.
    std::string awaited;
    bool namesPlace = false;
  };

  void enqueue(RequestNumber number, const Route& route, const std::shared_ptr<Query>& query);
  static Frame answer(const json::Value& id, const Route& route, const Query& query);
  void finish(RequestNumber number, Frame frame);
  void failAll(const RequestError& error, const std::function<bool(const Pending&)>& applies);
  void settled();

  Connection& connection_;
  Scheduler& scheduler_;
  std::map<std::string, Route> routes_;

  std::mutex mutex_;
  std::condition_variable idle_;
  std::map<RequestNumber, Pending> pending_;
  RequestNumber lastNumber_ = 0;
  std::optional<json::Value> shutdownId_;
  llvm::DefaultThreadPool pool_;
};

} // namespace wavelens::lsp

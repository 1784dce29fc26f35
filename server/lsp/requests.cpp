// The requests that still need an answer. LLVM's dispatcher hides their ids, which cancelling needs.
#include "lsp/requests.h"

#include "engine/analysis_time.h"
#include "text/strings.h"

namespace wavelens::lsp {
namespace {

using Code = RequestError::Code;

/// Enough that a slow request, such as all the tokens of a huge file, does not hold up a hover.
constexpr unsigned HandlerThreads = 4;

std::optional<std::string> pathNamedIn(const json::Object& params) {
  for (const std::string_view key : {"textDocument.uri", "uri", "item.uri"})
    if (const json::Value* uri = lookUp(params, key); uri && uri->getAsString())
      return pathOfUri(*uri->getAsString());
  return std::nullopt;
}

RequestError cancelled() { return {Code::Cancelled, "the request was cancelled"}; }

} // namespace

Requests::Requests(Connection& connection, Scheduler& scheduler)
    : connection_(connection), scheduler_(scheduler), pool_(llvm::hardware_concurrency(HandlerThreads)) {}

void Requests::route(std::string method, Prerequisite prerequisite, Handler handler) {
  routes_[std::move(method)] = {prerequisite, std::move(handler)};
}

void Requests::begin(Message message) {
  const auto found = routes_.find(message.method);
  if (found == routes_.end())
    throw RequestError{Code::MethodNotFound, concat("there is no method '", message.method, "'")};
  const Route& route = found->second;
  const std::optional<std::string> path = pathNamedIn(message.params);
  if (!path && route.prerequisite != Prerequisite::Nothing)
    throw RequestError{Code::InvalidParams, "the request names no document"};

  auto query = std::make_shared<Query>();
  query->params = std::move(message.params);
  const bool waits = route.prerequisite >= Prerequisite::Analysis;
  const bool namesPlace = query->params.get("position") || query->params.get("range");
  std::unique_lock lock(mutex_);
  const RequestNumber number = ++lastNumber_;
  pending_[number] = {std::move(message.id), query->cancellation, waits ? *path : "", namesPlace};
  lock.unlock();

  const auto proceed = [this, number, &route, query](std::optional<Document> document) {
    query->document = std::move(document).value_or(Document{});
    enqueue(number, route, query);
  };
  if (waits)
    scheduler_.whenAnalysed(*path, {proceed, route.prerequisite == Prerequisite::FullAnalysis});
  else
    proceed(path ? scheduler_.find(*path) : std::nullopt);
}

void Requests::enqueue(RequestNumber number, const Route& route, const std::shared_ptr<Query>& query) {
  query->files = scheduler_.files();
  query->settings = scheduler_.settings();
  const std::scoped_lock lock(mutex_);
  const auto found = pending_.find(number);
  if (found == pending_.end())
    return;
  found->second.awaited.clear();
  pool_.async(
      [this, number, &route, query, id = found->second.id] { finish(number, answer(id, route, *query)); });
}

Frame Requests::answer(const json::Value& id, const Route& route, const Query& query) {
  try {
    query.cancellation.check();
    // A request may be the first to ask for an analysis.
    const CancellationScope scope(&query.cancellation);
    std::optional<TimeLimit> time;
    if (const SnapshotRef& snapshot = query.document.snapshot)
      time.emplace(timeToAnalyse(snapshot->program(), query.settings.limits));
    const bool isClosed = route.prerequisite != Prerequisite::Nothing && !query.document.file;
    return isClosed ? Frame::reply(id, nullptr) : route.handler(id, query);
  } catch (const RequestError& error) {
    return Frame::failure(id, error);
  } catch (const Cancelled&) {
    return Frame::failure(id, cancelled());
  } catch (const std::exception& error) {
    return Frame::failure(id, {Code::InternalError, error.what()});
  }
}

void Requests::finish(RequestNumber number, Frame frame) {
  const std::scoped_lock lock(mutex_);
  if (pending_.erase(number) > 0)
    connection_.send(std::move(frame));
  settled();
}

void Requests::failAll(const RequestError& error, const std::function<bool(const Pending&)>& applies) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(pending_, [&](const auto& entry) {
    const Pending& pending = entry.second;
    if (!applies(pending))
      return false;
    pending.cancellation.cancel();
    connection_.send(Frame::failure(pending.id, error));
    return true;
  });
  settled();
}

void Requests::settled() {
  if (!pending_.empty())
    return;
  if (std::optional<json::Value> id = std::exchange(shutdownId_, std::nullopt))
    connection_.send(Frame::reply(std::move(*id), nullptr));
  idle_.notify_all();
}

void Requests::cancel(const json::Value& id) {
  failAll(cancelled(), [&](const Pending& pending) { return pending.id == id; });
}

void Requests::documentEdited(const std::string& path) {
  failAll({Code::ContentModified, "the document has changed"},
          [&](const Pending& pending) { return pending.namesPlace && pending.awaited == path; });
}

void Requests::shutDown(json::Value id) {
  {
    const std::scoped_lock lock(mutex_);
    shutdownId_ = std::move(id);
  }
  failAll(cancelled(), [](const Pending& pending) { return !pending.awaited.empty(); });
}

void Requests::drain(std::chrono::milliseconds patience) {
  failAll(cancelled(), [](const Pending& pending) { return !pending.awaited.empty(); });
  {
    std::unique_lock lock(mutex_);
    idle_.wait_for(lock, patience, [&] { return pending_.empty(); });
  }
  failAll(cancelled(), [](const Pending&) { return true; });
}

} // namespace wavelens::lsp

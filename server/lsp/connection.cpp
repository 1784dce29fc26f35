// The two streams to the editor.
#include "lsp/connection.h"

#include "text/strings.h"

#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace wavelens::lsp {
namespace {

using llvm::lsp::JSONTransport;

/// A transport of its own for each message, so that a large one is not encoded under a lock.
template <typename Send>
Frame encode(Send send) {
  Frame frame;
  llvm::raw_string_ostream stream(frame.bytes);
  JSONTransport transport(std::unique_ptr<llvm::lsp::JSONTransportInput>(), stream);
  send(transport);
  return frame;
}

Frame framed(std::string_view member, const json::Value& value, std::string_view textMember,
             std::string_view text) {
  const std::string head = concat(R"({"jsonrpc":"2.0",")", member, "\":", llvm::formatv("{0}", value).str(),
                                  ",\"", textMember, "\":");
  return {concat("Content-Length: ", head.size() + text.size() + 1, "\r\n\r\n", head, text, '}')};
}

int takeOver(int descriptor, int replacement) {
  const int taken = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(replacement, descriptor);
  return taken;
}

bool isTransient(ssize_t result) { return result < 0 && (errno == EINTR || errno == EAGAIN); }

} // namespace

Frame Frame::notification(std::string_view method, json::Value params) {
  return encode([&](JSONTransport& transport) { transport.notify(method, std::move(params)); });
}

Frame Frame::request(std::string_view method, json::Value params, std::int64_t id) {
  return encode([&](JSONTransport& transport) { transport.call(method, std::move(params), id); });
}

Frame Frame::reply(json::Value id, json::Value result) {
  return encode([&](JSONTransport& transport) { transport.reply(std::move(id), std::move(result)); });
}

Frame Frame::failure(json::Value id, const RequestError& error) {
  return encode([&](JSONTransport& transport) {
    transport.reply(std::move(id), llvm::make_error<llvm::lsp::LSPError>(
                                       error.message, static_cast<llvm::lsp::ErrorCode>(error.code)));
  });
}

Frame Frame::serialisedNotification(std::string_view method, std::string_view params) {
  return framed("method", std::string(method), "params", params);
}

Frame Frame::serialisedReply(const json::Value& id, std::string_view result) {
  return framed("id", id, "result", result);
}

Connection::Connection() : input_([this](char* buffer, std::size_t size) { return readSome(buffer, size); }) {
  std::signal(SIGPIPE, SIG_IGN);
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  in_ = takeOver(STDIN_FILENO, nothing);
  out_ = takeOver(STDOUT_FILENO, STDERR_FILENO);
  close(nothing);
  std::thread([this] { writeForever(); }).detach();
}

// A child of the editor may keep our streams open after the editor has gone.
void Connection::watchEditor(int process) { editor_ = static_cast<int>(syscall(SYS_pidfd_open, process, 0)); }

std::size_t Connection::readSome(char* buffer, std::size_t size) const {
  while (true) {
    // With no events asked for, the output still reports that its reader has gone.
    pollfd watched[] = {{in_, POLLIN, 0}, {out_, 0, 0}, {editor_, POLLIN, 0}};
    if (isTransient(poll(watched, std::size(watched), -1)))
      continue;
    if (watched[0].revents == 0)
      return 0;
    if (const ssize_t count = read(in_, buffer, size); !isTransient(count))
      return std::max<ssize_t>(count, 0);
  }
}

void Connection::writeAll(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(out_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (isTransient(count)) {
      pollfd writable{out_, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else {
      return;
    }
  }
}

void Connection::send(Frame frame) {
  const std::scoped_lock lock(mutex_);
  const auto added = waiting_.insert(waiting_.end(), std::move(frame));
  if (!added->topic.empty())
    if (const auto [entry, isNew] = byTopic_.try_emplace(added->topic, added); !isNew)
      waiting_.erase(std::exchange(entry->second, added));
  changed_.notify_all();
}

void Connection::flush(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return waiting_.empty() && !isWriting_; });
}

void Connection::writeForever() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !waiting_.empty(); });
    const Frame frame = std::move(waiting_.front());
    waiting_.pop_front();
    byTopic_.erase(frame.topic);
    isWriting_ = true;
    lock.unlock();
    writeAll(frame.bytes);
    lock.lock();
    isWriting_ = false;
    changed_.notify_all();
  }
}

} // namespace wavelens::lsp

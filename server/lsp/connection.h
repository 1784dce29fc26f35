// The two streams to the editor. Sending only queues, so an editor that stops reading holds up no thread.
#pragma once

#include "lsp/framing.h"

#include <chrono>
#include <condition_variable>
#include <list>
#include <map>
#include <thread>

namespace wavelens::lsp {

/// A message with its header, as LLVM's transport writes it.
struct Frame {
  static Frame notification(std::string_view method, json::Value params);
  static Frame request(std::string_view method, json::Value params, std::int64_t id);
  static Frame reply(json::Value id, json::Value result);
  static Frame failure(json::Value id, const RequestError& error);
  /// From JSON text, which LLVM's transport cannot take.
  static Frame serialisedNotification(std::string_view method, std::string_view params);
  static Frame serialisedReply(const json::Value& id, std::string_view result);

  std::string bytes;
  /// If not empty, it replaces a frame with the same topic that is still waiting.
  std::string topic;
};

/// It lives until the process ends, since its thread may be stuck in a write.
class Connection {
public:
  /// Takes standard input and output for itself, so that no stray print and no worker can touch them.
  Connection();

  /// Nothing once the editor has closed either stream or has ended.
  std::optional<Message> receive() { return nextMessage(input_); }
  void watchEditor(int process);

  /// From any thread.
  void send(Frame frame);
  /// Waits until all is written, but no longer than `patience`.
  void flush(std::chrono::milliseconds patience);

private:
  std::size_t readSome(char* buffer, std::size_t size) const;
  void writeAll(std::string_view bytes) const;
  [[noreturn]] void writeForever();

  int in_ = -1;
  int out_ = -1;
  int editor_ = -1;
  FramedInput input_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Frame> waiting_;
  std::map<std::string, std::list<Frame>::iterator> byTopic_;
  bool isWriting_ = false;
};

} // namespace wavelens::lsp

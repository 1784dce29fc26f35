// From the bytes that an editor sends to messages. LLVM's own reader never recovers from a wrong length, ends
// its loop on a message such as `[]` and answers nothing to malformed JSON, so this takes its place.
#pragma once

#include "lsp/protocol.h"

#include "llvm/Support/LSP/Transport.h"

#include <functional>

namespace wavelens::lsp {

class FramedInput final : public llvm::lsp::JSONTransportInput {
public:
  /// Waits for some bytes and gives their number, or 0 at the end.
  using Source = std::function<std::size_t(char* buffer, std::size_t size)>;

  explicit FramedInput(Source source) : source_(std::move(source)) {}

  bool hasError() const override { return false; }
  bool isEndOfInput() const override { return ended_; }
  /// Fails at the end of the input, and for headers without a usable length.
  llvm::LogicalResult readStandardMessage(std::string& body) override;
  llvm::LogicalResult readDelimitedMessage(std::string& /*body*/) override { return llvm::failure(); }

private:
  bool fill();
  std::optional<std::string> readLine();

  Source source_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  bool ended_ = false;
};

struct Message {
  enum class Kind : std::uint8_t { Request, Notification, Reply, Malformed };

  Kind kind = Kind::Malformed;
  json::Value id = nullptr;
  std::string method;
  json::Object params;
  /// Of a reply that is no error.
  std::optional<json::Value> result;
  /// What to answer to a malformed message.
  RequestError error;
};

Message parseMessage(std::string_view body);
/// Nothing at the end of the input.
std::optional<Message> nextMessage(llvm::lsp::JSONTransportInput& input);

} // namespace wavelens::lsp

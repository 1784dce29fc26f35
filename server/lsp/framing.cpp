// From the bytes that an editor sends to messages.
#include "lsp/framing.h"

#include "text/strings.h"

namespace wavelens::lsp {
namespace {

using Code = RequestError::Code;

/// LLVM's JSON parser recurses, so deep nesting would overflow the stack.
bool isTooDeep(std::string_view body) {
  constexpr int MostDepth = 128;
  int depth = 0;
  bool inString = false;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const char c = body[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\' ? 1 : 0;
    else if (c == ']' || c == '}')
      --depth;
    else if ((c == '[' || c == '{') && ++depth > MostDepth)
      return true;
  }
  return false;
}

Message malformed(Code code, std::string text, json::Value id = nullptr) {
  return {.id = std::move(id), .error = {code, std::move(text)}};
}

Message classify(json::Object& object) {
  json::Value* stated = object.get("id");
  const bool isSoundId = stated && (stated->getAsString() || stated->getAsInteger());
  json::Value id = isSoundId ? std::move(*stated) : nullptr;
  if (!object.get("method") && stated && (object.get("result") || object.get("error"))) {
    Message reply{.kind = Message::Kind::Reply, .id = std::move(id)};
    if (json::Value* result = object.get("result"))
      reply.result = std::move(*result);
    return reply;
  }
  const std::optional<llvm::StringRef> method = object.getString("method");
  if (!method || object.getString("jsonrpc") != "2.0" || (stated && !isSoundId))
    return malformed(Code::InvalidRequest,
                     R"(a message needs "jsonrpc": "2.0" and a method, and its id is an integer or a string)",
                     std::move(id));
  json::Object* params = object.getObject("params");
  return {.kind = stated ? Message::Kind::Request : Message::Kind::Notification,
          .id = std::move(id),
          .method = method->str(),
          .params = params ? std::move(*params) : json::Object()};
}

} // namespace

bool FramedInput::fill() {
  constexpr std::size_t Chunk = 1 << 16;
  buffer_.erase(0, std::exchange(consumed_, 0));
  const std::size_t size = buffer_.size();
  buffer_.resize(size + Chunk);
  const std::size_t count = ended_ ? 0 : source_(&buffer_[size], Chunk);
  buffer_.resize(size + count);
  ended_ = count == 0;
  return !ended_;
}

/// Of a very long line, which can only be the rest of a broken message, it gives the end.
std::optional<std::string> FramedInput::readLine() {
  constexpr std::size_t LongestHeader = 1024;
  std::size_t end = 0;
  while ((end = buffer_.find('\n', consumed_)) == std::string::npos) {
    consumed_ = buffer_.size() - std::min(buffer_.size() - consumed_, LongestHeader);
    if (!fill())
      return std::nullopt;
  }
  const std::size_t begin = std::exchange(consumed_, end + 1);
  return buffer_.substr(begin, end - begin);
}

llvm::LogicalResult FramedInput::readStandardMessage(std::string& body) {
  constexpr std::size_t LargestBody = std::size_t{1} << 30;
  constexpr llvm::StringLiteral Header = "content-length:";
  std::size_t length = 0;
  for (bool sawHeader = false;;) {
    const std::optional<std::string> line = readLine();
    if (!line)
      return llvm::failure();
    const llvm::StringRef text = llvm::StringRef(*line).trim();
    if (text.empty() && sawHeader)
      break;
    sawHeader |= !text.empty();
    // After a wrong length, the next header follows the rest of that body on its line.
    if (const std::size_t at = text.rfind_insensitive(Header); at != llvm::StringRef::npos)
      if (text.drop_front(at + Header.size()).trim().getAsInteger(10, length) || length > LargestBody)
        length = 0;
  }
  // It grows with what really comes, whatever the header claims.
  body.clear();
  while (body.size() < length) {
    if (consumed_ == buffer_.size() && !fill())
      return llvm::failure();
    const std::size_t count = std::min(length - body.size(), buffer_.size() - consumed_);
    body.append(buffer_, consumed_, count);
    consumed_ += count;
  }
  return llvm::success(length > 0);
}

Message parseMessage(std::string_view body) {
  if (isTooDeep(body))
    return malformed(Code::ParseError, "the message is nested too deeply");
  // Some editors pass on a Latin-1 comment as it is.
  llvm::Expected<json::Value> value =
      json::isUTF8(body) ? json::parse(body) : json::parse(json::fixUTF8(body));
  if (!value)
    return malformed(Code::ParseError, llvm::toString(value.takeError()));
  json::Object* object = value->getAsObject();
  return object ? classify(*object) : malformed(Code::InvalidRequest, "a message must be an object");
}

std::optional<Message> nextMessage(llvm::lsp::JSONTransportInput& input) {
  std::string body;
  if (llvm::succeeded(input.readMessage(body)))
    return parseMessage(body);
  if (input.isEndOfInput())
    return std::nullopt;
  return malformed(Code::ParseError, "a message needs a Content-Length header, of at most 1 GiB");
}

} // namespace wavelens::lsp

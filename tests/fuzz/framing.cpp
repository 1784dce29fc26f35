// Any bytes from an editor, through framing and text sync. The input is also tried as one message's body,
// since a mutation seldom keeps a length right.
#include "lsp/framing.h"
#include "fuzzing.h"
#include "lsp/text_sync.h"

namespace wavelens::testing {
namespace {

void follow(const lsp::Message& message, lsp::Document& document) {
  try {
    if (!message.params.get("contentChanges")) {
      document = lsp::openedDocument(message.params);
      return;
    }
    const lsp::Revision revision = lsp::revisionOf(document, message.params);
    requireInside(revision.change.removed, *revision.before);
    requireInside(revision.change.inserted, *revision.after);
    require(revision.after->lineCount() == SourceFile("", revision.after->text()).lineCount());
    document.file = revision.after;
  } catch (const lsp::RequestError& error) {
    require(error.code == lsp::RequestError::Code::InvalidParams);
  }
}

} // namespace

void fuzz(std::string_view input) {
  lsp::Document document{.file = std::make_shared<SourceFile>("k.s", "a\r\n\xF0\x9F\x98\x80 b\n\nc")};
  follow(lsp::parseMessage(input), document);
  const std::size_t step = 1 + input.size() / 3;
  lsp::FramedInput framed([&](char* buffer, std::size_t size) {
    const std::size_t count = input.copy(buffer, std::min(size, step));
    input.remove_prefix(count);
    return count;
  });
  while (const std::optional<lsp::Message> message = lsp::nextMessage(framed))
    follow(*message, document);
}

} // namespace wavelens::testing

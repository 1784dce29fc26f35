// Messages out of bytes, however those are cut or broken; and URIs and edits out of messages.
#include "lsp/framing.h"
#include "lsp/text_sync.h"
#include "text/strings.h"

#include <gmock/gmock.h>

#include <random>

namespace wavelens::lsp {
namespace {

using ::testing::ElementsAre;

std::string framed(std::string_view method, std::string_view header = "Content-Length: ") {
  const std::string body = concat(R"({"jsonrpc":"2.0","method":")", method, "\"}");
  return concat(header, body.size(), "\r\n\r\n", body);
}

/// Each message's method, or "!" for a malformed one.
std::vector<std::string> methodsIn(std::string_view bytes, std::size_t step = 4096) {
  FramedInput input([&](char* buffer, std::size_t size) {
    const std::size_t count = bytes.copy(buffer, std::min(size, step));
    bytes.remove_prefix(count);
    return count;
  });
  std::vector<std::string> methods;
  while (const std::optional<Message> message = nextMessage(input))
    methods.push_back(message->kind == Message::Kind::Malformed ? "!" : message->method);
  return methods;
}

TEST(Framing, ReadsAnyCutAndAnyCase) {
  const std::string bytes =
      framed("a") + "Content-Type: x\r\n" + framed("b", "content-length:") + "\r\n" + framed("c");
  for (const std::size_t step : {1, 2, 7, 4096})
    EXPECT_THAT(methodsIn(bytes, step), ElementsAre("a", "b", "c"));
}

TEST(Framing, FindsTheNextMessageAfterAWrongHeader) {
  const std::string junk(100'000, 'x');
  for (const char* header :
       {"Content-Length: many", "Content-Length: 99999999999999", "Content-Length: 2", "Length: 3"})
    EXPECT_THAT(methodsIn(concat(header, "\r\n\r\n", junk, framed("a"))), ElementsAre("!", "a")) << header;
}

TEST(Framing, EndsInsideAMessage) {
  EXPECT_THAT(methodsIn(framed("a") + "Content-Length: 50\r\n\r\n{"), ElementsAre("a"));
}

TEST(Framing, RefusesDeepNestingButNotBracketsInText) {
  const std::string brackets(1'000'000, '[');
  EXPECT_EQ(parseMessage(brackets).kind, Message::Kind::Malformed);
  EXPECT_EQ(parseMessage(concat(R"({"jsonrpc":"2.0","method":"\")", brackets, "\xE9\"}")).kind,
            Message::Kind::Notification);
}

TEST(Uri, StandsForAPathOrForItself) {
  EXPECT_EQ(pathOfUri("file:///a%20b/../c%C3%a9.s"), "/c\xC3\xA9.s");
  EXPECT_EQ(pathOfUri("file://localhost/100%"), "/100%");
  EXPECT_EQ(pathOfUri("untitled:Untitled-1"), "untitled:Untitled-1");
  EXPECT_EQ(pathOfUri(uriOfPath("/a b/#?%41.s")), "/a b/#?%41.s");
}

TEST(TextSync, ManyChangesAtOnceEqualOneAfterAnother) {
  constexpr const char* Pieces[] = {"", "a", "\n", "\r", "\r\n", "\xF0\x9F\x98\x80", "bc\nd"};
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases on each run
  const auto place = [&] { return json::Object{{"line", random() % 7}, {"character", random() % 5}}; };
  for (int round = 0; round < 2000; ++round) {
    const Document first{.file =
                             std::make_shared<SourceFile>("k.s", "one\ntwo\r\nthree\n\nfour \xC3\xA9\nfive")};
    Document stepwise = first;
    json::Array changes;
    for (int i = 0; i < 4; ++i) {
      const json::Value start = place();
      const json::Value range = json::Object{{"start", start}, {"end", random() % 2 ? start : place()}};
      changes.push_back(json::Object{{"range", range}, {"text", Pieces[random() % std::size(Pieces)]}});
      json::Array one;
      one.push_back(changes.back());
      stepwise.file = revisionOf(stepwise, json::Object{{"contentChanges", std::move(one)}}).after;
    }
    ASSERT_EQ(revisionOf(first, json::Object{{"contentChanges", std::move(changes)}}).after->text(),
              stepwise.file->text());
  }
}

} // namespace
} // namespace wavelens::lsp

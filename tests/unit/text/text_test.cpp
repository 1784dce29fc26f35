#include "text/markdown.h"
#include "text/source_file.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace wavelens {
namespace {

TEST(SourceFile, CountsColumnsInEachUnit) {
  const SourceFile file("a.s", "one\r\né😀x\rlast");
  EXPECT_EQ(file.lineCount(), 3U);
  EXPECT_EQ(file.lineEnding(), "\r\n");
  EXPECT_EQ(file.position(11, ColumnUnit::Byte), (Position{1, 6}));
  EXPECT_EQ(file.position(11, ColumnUnit::Utf16), (Position{1, 3}));
  EXPECT_EQ(file.position(11, ColumnUnit::CodePoint), (Position{1, 2}));
  EXPECT_EQ(file.offset({1, 3}, ColumnUnit::Utf16), 11U);
}

TEST(SourceFile, ClampsPositionsPastTheEnd) {
  const SourceFile file("a.s", "ab\ncd");
  EXPECT_EQ(file.offset({0, 99}, ColumnUnit::Utf16), 2U);
  EXPECT_EQ(file.offset({99, 0}, ColumnUnit::Utf16), 5U);
  EXPECT_EQ(file.slice({4, 99}), "d");
}

TEST(SourceFile, KeepsItsLinesThroughAnyEdit) {
  EXPECT_TRUE(rc::check([] {
    const auto text = rc::gen::container<std::string>(rc::gen::element('a', '\r', '\n'));
    const SourceFile before("a.s", *text);
    const auto begin = *rc::gen::inRange<Offset>(0, before.text().size() + 1);
    const SourceRef edited =
        before.edited({begin, *rc::gen::inRange<Offset>(begin, before.text().size() + 1)}, *text);
    const SourceFile fresh("a.s", edited->text());
    RC_ASSERT(edited->lineCount() == fresh.lineCount());
    for (std::uint32_t line = 0; line < fresh.lineCount(); ++line)
      RC_ASSERT(edited->lineRange(line).begin == fresh.lineRange(line).begin);
  }));
}

TEST(TextChange, MapsWhatAnEditLeft) {
  const TextChange change = TextChange::between("keep old keep", "keep newer keep");
  EXPECT_EQ(change.forward(2), 2U);
  EXPECT_EQ(change.forward(6), std::nullopt);
  EXPECT_EQ(change.forward(10), 12U);
  EXPECT_EQ(change.backward(12), 10U);
}

TEST(Markdown, KeepsTextAsText) {
  EXPECT_EQ(markdown::text("<img>[a](b)\n"), "\\<img\\>\\[a\\](b) ");
  EXPECT_EQ(markdown::code("a`b"), "`` a`b ``");
  EXPECT_EQ(markdown::block("```", "x"), "````x\n```\n````\n");
  EXPECT_EQ(markdown::table({{"`a|b`"}}), "| `a\\|b` |\n|---|\n");
}

} // namespace
} // namespace wavelens

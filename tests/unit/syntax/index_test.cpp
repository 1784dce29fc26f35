// The index after an edit is the index of the new text, whatever the edit.
#include "syntax/index.h"

#include "syntax/columns.h"

#include <gtest/gtest.h>

#include <random>

namespace wavelens::syntax {
namespace {

constexpr std::string_view Pieces[]{"\n",
                                    "\n",
                                    "\r\n",
                                    "\r",
                                    " ",
                                    "  ",
                                    ",",
                                    ":",
                                    "=",
                                    "/*",
                                    "*/",
                                    ";",
                                    "\"",
                                    "'",
                                    "\\",
                                    "\\()",
                                    "é",
                                    "😀",
                                    "a",
                                    "1",
                                    "1f",
                                    "v[",
                                    "]",
                                    "(",
                                    ")",
                                    "{",
                                    "}",
                                    "s_nop 0\n",
                                    ".macro m a\n",
                                    ".endm\n",
                                    ".amdgpu_metadata\n",
                                    ".end_amdgpu_metadata\n",
                                    ".args:",
                                    "- .name: ",
                                    "%",
                                    "@",
                                    "!",
                                    "#",
                                    "$",
                                    "define void @f(",
                                    "--- |\n",
                                    "---\n",
                                    "...\n",
                                    "name: f\n",
                                    "body: |\n",
                                    "bb.0",
                                    "%stack.",
                                    ".kd",
                                    "::",
                                    "<",
                                    ">:"};

std::string randomText(std::mt19937& random, std::size_t pieces) {
  std::string text;
  while (pieces-- > 0)
    text += Pieces[random() % std::size(Pieces)];
  return text;
}

void requireOrderedTokens(const Index& index) {
  index.forEachLine({0, ~0U}, [&](const Line& line) {
    Offset end = line.range.begin;
    for (const Token& token : line.tokens) {
      ASSERT_TRUE(end <= token.whole().begin && token.whole().begin <= token.whole().end)
          << index.slice(line.range);
      end = token.whole().end;
    }
    ASSERT_LE(end, line.range.end) << index.slice(line.range);
  });
}

TEST(SyntaxIndex, AnEditGivesWhatAFreshReadingGives) {
  for (const Language language : {Language::Assembly, Language::Mir, Language::Ir}) {
    std::mt19937 random(static_cast<unsigned>(language));
    auto index =
        std::make_shared<Index>(std::make_shared<SourceFile>("a", randomText(random, 4000)), language);
    for (int edit = 0; edit < 150; ++edit) {
      const Offset at = random() % (index->file().text().size() + 1);
      const SourceRef file = index->file().edited({at, at + static_cast<Offset>(random() % 40)},
                                                  randomText(random, random() % 10));
      index = std::make_shared<Index>(file, language, index.get());
      const Index fresh(file, language);
      ASSERT_TRUE(std::ranges::equal(index->names(), fresh.names())) << "edit " << edit;
      const Offset probe = random() % (file->text().size() + 1);
      ASSERT_EQ(index->lineAt(probe).tokens, fresh.lineAt(probe).tokens);
      ASSERT_EQ(index->lineAt(probe).range, file->lineRange(file->lineOf(probe)));
    }
    requireOrderedTokens(*index);
  }
}

TEST(SyntaxIndex, AByteOrderMarkIsNoWord) {
  const Index index(std::make_shared<SourceFile>("a", "\xEF\xBB\xBFtop:"), Language::Assembly);
  ASSERT_EQ(index.find("top").size(), 1);
  EXPECT_TRUE(index.find("top").front().defines());
}

TEST(Columns, AgreeWithTheFileOnALongLine) {
  std::string text = "\n";
  std::vector<Offset> starts;
  for (int i = 0; i < 500; ++i) {
    starts.push_back(text.size());
    text += i % 3 == 0 ? "😀" : i % 3 == 1 ? "é" : "a";
  }
  const SourceFile file("a", text);
  Columns columns(file);
  std::reverse(starts.begin(), starts.end());
  for (const Offset offset : starts)
    ASSERT_EQ(columns.position(offset), file.position(offset, ColumnUnit::Utf16));
}

} // namespace
} // namespace wavelens::syntax

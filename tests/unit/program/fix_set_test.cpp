// Which fixes go together, and what applying them gives.
#include "program/fix_set.h"

#include <gtest/gtest.h>

namespace wavelens {
namespace {

Diagnostic fixedBy(Range range, std::string text, Severity severity = Severity::Warning) {
  return {.severity = severity, .fixes = {{"fix", {{{CheckedFile, range}, std::move(text)}}}}};
}

TEST(FixSet, LeavesCollidingFixesAndMereInformation) {
  const FixSet set =
      compatibleFixes({fixedBy({4, 6}, "X"), fixedBy({5, 7}, "Y"), fixedBy({4, 6}, "X"), fixedBy({0, 0}, "Z"),
                       fixedBy({0, 0}, "W"), fixedBy({9, 9}, "V", Severity::Information)});
  EXPECT_EQ(set.count, 3U);
  EXPECT_EQ(applyEdits(SourceFile("k.s", "0123456789"), set.edits.at(CheckedFile)), "Z0123X6789");
}

TEST(FixSet, InsertsTheFilesOwnLineEnds) {
  EXPECT_EQ(applyEdits(SourceFile("k.s", "a\r\nb"), {{{CheckedFile, {3, 3}}, "x\ny\r\n"}}),
            "a\r\nx\r\ny\r\nb");
}

} // namespace
} // namespace wavelens

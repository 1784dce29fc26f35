// Hovers on instructions that do something else from one generation on.
#include "features/hover.h"

#include "unit/features/editing.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string hoverOn(std::string_view marked, std::string_view gpu) {
  Editing editing(marked, "test.s");
  return getHover(editing.analysed(on(gpu)).subject(), editing.cursor).value().markdown;
}

TEST(HoverByGpu, LdsReadsM0OnlyWhereItDoes) {
  EXPECT_THAT(hoverOn("ds_read^_b32 v1, v0", "gfx803"), HasSubstr("m0"));
  EXPECT_THAT(hoverOn("ds_read^_b32 v1, v0", "gfx900"), Not(HasSubstr("m0")));
  EXPECT_THAT(hoverOn("ds_load^_b32 v1, v0", "gfx1100"), Not(HasSubstr("m0")));
  for (const std::string_view line : {"ds_read^_b32 v1, v0 gds", "ds_read^_addtid_b32 v1", "ds_app^end v1"})
    EXPECT_THAT(hoverOn(line, "gfx900"), HasSubstr("m0")) << line;
}

TEST(HoverByGpu, WaitcntHasNoFieldsOnGfx12) {
  EXPECT_THAT(hoverOn("s_wait^cnt 0x3f70", "gfx1100"), HasSubstr("lgkmcnt"));
  EXPECT_THAT(hoverOn("s_wait^cnt 0x3f70", "gfx1201"),
              AllOf(HasSubstr("ignores its operand"), Not(HasSubstr("lgkmcnt"))));
}

} // namespace
} // namespace wavelens::testing

// Errors of the assembler whose real cause LLVM does not name.
#include "unit/support/check.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

std::string errorOf(std::string_view text, std::string_view gpu = "gfx942") {
  return diagnosticOf(*snapshotOf(text, on(gpu)), "llvm").message;
}

TEST(Causes, AMisalignedTuple) {
  EXPECT_THAT(errorOf("v_mov_b64 v[1:2], 0"), EndsWith(": v[1:2] must start at an even register on gfx942"));
  EXPECT_THAT(errorOf("acc = 2\n.macro m n\nds_read_b128 a[acc+\\n:acc+\\n+3], v0\n.endm\nm 1"),
              HasSubstr("a[3:6] must start"));
  EXPECT_THAT(errorOf("s_load_dwordx4 s[2:5], s[0:1], 0"), EndsWith("more at a multiple of 4"));
  EXPECT_EQ(errorOf("v_mov_b32 v[1:2], 0", "gfx900"), "invalid operand for instruction");
}

TEST(Causes, AForgottenAddressMode) {
  for (const char* line :
       {"buffer_load_dword v0, v1, s[0:3], 0", "BUFFER_STORE_DWORD v0, v1, s[0:3], 0 offset:16",
        "buffer_load_dword v1, s[0:3], 0 lds"})
    EXPECT_THAT(errorOf(line), HasSubstr("needs 'offen'")) << line;
  EXPECT_THAT(errorOf("buffer_load_dword v0, v[2:3], s[0:3], 0"), HasSubstr("'idxen offen'"));
  EXPECT_EQ(errorOf("buffer_load_dword v0, off, s[0:3]"), "too few operands for instruction");
}

} // namespace
} // namespace wavelens::testing

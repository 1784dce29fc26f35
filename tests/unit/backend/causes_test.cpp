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

TEST(Causes, APastedCharacter) {
  EXPECT_THAT(errorOf(".set\u00A0pitch, 128"), EndsWith("U+00A0, which only looks like a space"));
  EXPECT_THAT(errorOf("\u00A0\u00A0s_nop 0"), EndsWith("U+00A0, which only looks like a space"));
  EXPECT_THAT(errorOf("s_mov_b32 s0, \u22121"), EndsWith("U+2212, which only looks like a minus"));
  EXPECT_THAT(errorOf("s_nop\xA0 0"), EndsWith("the byte 0xa0, which is not ASCII"));
  EXPECT_EQ(errorOf("v_mov_b32 v[1:2], 0 // \u00A0", "gfx900"), "invalid operand for instruction");
  EXPECT_THAT(errorOf(".ascii \"\u00E9\" x"), ::testing::Not(HasSubstr("U+")));
  const Request ir{.file =
                       std::make_shared<SourceFile>("/tests/a.ll", "define void @f() {\n\u00A0 ret void\n}"),
                   .language = Language::Ir,
                   .chosen = on("gfx942")};
  EXPECT_THAT(diagnosticOf(*engine().analyse(ir), "llvm").message, HasSubstr("U+00A0"));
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

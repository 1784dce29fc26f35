// The text that the timing fixes leave, and the places where they offer none.
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string mended(std::string_view text, std::string_view gpu = "gfx900",
                   std::string_view code = "missing-wait") {
  std::string result = fixed(*snapshotOf(text, onGpu(gpu)), code);
  EXPECT_THAT(findings(*snapshotOf(result, onGpu(gpu))), IsEmpty()) << result;
  return result;
}

std::vector<Fix> fixesIn(std::string_view body, std::string_view gpu = "gfx900") {
  return diagnosticOf(*snapshotOf(inFunction(body), onGpu(gpu)), "missing-wait").fixes;
}

TEST(TimingFixes, KeepIndentationAndLineEndings) {
  EXPECT_EQ(mended("k:\r\n\tds_read_b32 v1, v0\r\n\tv_not_b32 v2, v1\r\n\ts_endpgm\r\n"),
            "k:\r\n\tds_read_b32 v1, v0\r\n\ts_waitcnt lgkmcnt(0)\r\n\tv_not_b32 v2, v1\r\n\ts_endpgm\r\n");
}

TEST(TimingFixes, GoAfterALabelOnTheSameLine) {
  EXPECT_THAT(mended(inFunction(".L0: v_not_b32 v2, v1\n     ds_read_b32 v1, v0\n     s_cbranch_scc1 .L0")),
              HasSubstr(".L0: s_waitcnt lgkmcnt(0)\n     v_not_b32 v2, v1\n"));
}

TEST(TimingFixes, TightenOnlyTheCountThatIsTooWeak) {
  const auto with = [](std::string_view wait) {
    return mended(inFunction(concat(".set n, 2\nds_read_b32 v1, v0\n", wait, " ; why\nv_not_b32 v2, v1")));
  };
  EXPECT_THAT(with("s_waitcnt vmcnt(n+1) & lgkmcnt((n))"),
              HasSubstr("\ns_waitcnt vmcnt(n+1) & lgkmcnt(0) ; why\nv_not"));
  EXPECT_THAT(with("s_waitcnt vmcnt(n)"), HasSubstr("\ns_waitcnt vmcnt(n) lgkmcnt(0) ; why\nv_not"));
  EXPECT_THAT(with("s_waitcnt 0xf72"), HasSubstr("\ns_waitcnt vmcnt(2) lgkmcnt(0) ; why\nv_not"));
  EXPECT_THAT(mended(inFunction("ds_load_b32 v1, v0\ns_wait_dscnt 0x1\nv_not_b32 v2, v1"), "gfx1200"),
              HasSubstr("v0\ns_wait_dscnt 0\nv_not"));
}

TEST(TimingFixes, GoBeforeAMacroThatStartsWithTheUse) {
  EXPECT_THAT(mended(".macro use r\nv_not_b32 v2, \\r\n.endm\n" + inFunction("ds_read_b32 v1, v0\nuse v1")),
              HasSubstr("s_waitcnt lgkmcnt(0)\nuse v1"));
}

TEST(TimingFixes, GoIntoAMacroThatHoldsBothEnds) {
  EXPECT_THAT(mended(".macro both\nds_read_b32 v1, v0\nv_not_b32 v2, v1\n.endm\n" + inFunction("both\nboth")),
              HasSubstr("s_waitcnt lgkmcnt(0)\nv_not_b32 v2, v1\n.endm"));
}

TEST(TimingFixes, ServeEveryRepetition) {
  EXPECT_THAT(
      mended(inFunction(
          "ds_read_b32 v1, v0\nds_read_b32 v3, v0\n.rept 3\nv_not_b32 v2, v1\nds_read_b32 v1, v0\n.endr")),
      HasSubstr(".rept 3\ns_waitcnt lgkmcnt(0)\nv_not"));
  EXPECT_THAT(mended(inFunction(".rept 3\nv_mov_b32_dpp v1, v1 row_shr:1\n.endr"), "gfx900", "hazard"),
              HasSubstr(".rept 3\ns_nop 1\nv_mov"));
}

TEST(TimingFixes, NoneWhereNewCodeWouldBreakSomething) {
  EXPECT_THAT(fixesIn("s_cbranch_scc1 3\nds_read_b32 v1, v0\nv_not_b32 v2, v1"), IsEmpty());
  EXPECT_THAT(
      fixesIn("s_clause 1\nglobal_load_dword v1, v0, s[0:1]\nglobal_load_dword v2, v1, s[0:1]", "gfx1030"),
      IsEmpty());
  EXPECT_THAT(fixesIn("ds_read_b32 v1, v0\n.long 0xbf800000, 0x7e045701"), IsEmpty());
}

TEST(TimingFixes, AreWrittenAsMirInMir) {
  const std::string text = R"(# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -start-after=post-RA-hazard-rec %s
---
name: k
body: |
  bb.0:
    $vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec
    $sgpr4 = V_READFIRSTLANE_B32 $vgpr1, implicit $exec
    GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr0, $sgpr4_sgpr5, 0, 0, implicit $exec
    S_ENDPGM 0
...
)";
  const std::string waits = fixed(*snapshotOf(text, {}, "test.mir"), "missing-wait");
  EXPECT_THAT(waits, HasSubstr("\n    S_WAITCNT 49279\n    $sgpr4 = "));
  const std::string both = fixed(*snapshotOf(waits, {}, "test.mir"), "hazard");
  EXPECT_THAT(both, HasSubstr("\n    S_NOP 4\n    GLOBAL_STORE"));
  EXPECT_THAT(findings(*snapshotOf(both, {}, "test.mir")), IsEmpty());
}

} // namespace
} // namespace wavelens::testing

#include "features/figures_hover.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

SnapshotRef example(std::string_view name) {
  return snapshotOf(
      FileSystem().read(projectPath(concat("examples/", name)), Limits{}.fileBytes()).file->text(), {}, name);
}

Offset placeOf(const Snapshot& snapshot, std::string_view text) { return snapshot.file->text().find(text); }

InstructionId instructionOf(const Snapshot& snapshot, std::string_view text) {
  return snapshot.program().instructionsAt(placeOf(snapshot, text)).at(0);
}

TEST(FunctionFigures, ExplainWhatSeemsToClash) {
  EXPECT_THAT(functionFigures(*example("pipeline.ll"), "shade"),
              AllOf(HasSubstr("**100 bytes**"), HasSubstr("LLVM 22 writes 32 for this key")));
  const SnapshotRef leaf =
      snapshotOf(".type f,@function\nf: ds_write_b32 v0, v0\ns_setpc_b64 s[30:31]\n", on("gfx900"));
  EXPECT_THAT(functionFigures(*leaf, "f"),
              AllOf(HasSubstr("**0 VGPRs**"), HasSubstr("live at once: 1 VGPR"), HasSubstr("only reads")));
}

TEST(FunctionFigures, ShowThePathTheFrameAndLlvmsFigure) {
  const SnapshotRef snapshot = example("pipeline.ll");
  EXPECT_THAT(functionFigures(*snapshot, "main"),
              AllOf(HasSubstr("`.backend_stack_size`): **116 bytes**"),
                    HasSubstr("main 16 + shade 32 + sample 68 = 116"), HasSubstr("compiled at -O2"),
                    HasSubstr("**128 bytes** per lane, 4096 per wave"), HasSubstr("| local `%ray` | 12 |"),
                    HasSubstr("| `s0` | GIT pointer |")));
  EXPECT_EQ(functionFigures(*snapshot, "nobody"), "");
}

TEST(FunctionFigures, SayWhereTheSrsrcGoesAndWhy) {
  EXPECT_THAT(functionFigures(*example("hull.mir"), "tessellate"),
              AllOf(HasSubstr("SRSRC in `s[4:7]`"), HasSubstr("wave offset copied from s5")));
}

TEST(DeclaredFigures, CompareAndNameTheCause) {
  const SnapshotRef snapshot =
      check(kernel("gfx1100", concat("s_mov_b32 s32, 16\n", call("elsewhere"), "s_endpgm"),
                   flatScratch(64) + ".amdhsa_uses_dynamic_stack 1") +
            ".set k.private_seg_size, 16+max(16384)\n");
  EXPECT_THAT(declaredFigures(*snapshot, placeOf(*snapshot, "segment_fixed_size")),
              AllOf(HasSubstr("Declared: **64**"), HasSubstr("**at least 16 bytes**"),
                    HasSubstr("outside this file in k at line 8"), HasSubstr("LLVM 22 states 16400")));
  EXPECT_THAT(declaredFigures(*snapshot, placeOf(*snapshot, "uses_dynamic")), HasSubstr("is unbounded"));
  EXPECT_EQ(declaredFigures(*snapshot, 0), "");
}

TEST(RegisterFigures, SayWhatItHoldsAndWhoWroteIt) {
  const SnapshotRef snapshot = example("scale.s");
  EXPECT_THAT(registerFigures(*snapshot, instructionOf(*snapshot, "load_argument s_in"), {sgpr(0), 2}),
              HasSubstr("**kernarg pointer**"));
  EXPECT_THAT(registerFigures(*snapshot, instructionOf(*snapshot, "load_argument s_in"), {sgpr(0), 1}),
              HasSubstr("kernarg pointer, low half"));
  EXPECT_THAT(registerFigures(*snapshot, instructionOf(*snapshot, "v_lshlrev"), {vgpr(0), 1}),
              HasSubstr("work-item id X"));
  EXPECT_THAT(registerFigures(*snapshot, instructionOf(*snapshot, "v_mul_f32"), {sgpr(8), 1}),
              AllOf(HasSubstr("factor (float)"), HasSubstr("Last written at line 12")));
  const SnapshotRef frame =
      check(function("f", "s_add_i32 s33, s32, 64 ; expect: callee-saved-clobbered\nbuffer_store_dword v0, "
                          "off, s[0:3], s33 offset:8\ns_setpc_b64 s[30:31]"),
            on("gfx900"));
  EXPECT_THAT(registerFigures(*frame, 1, {sgpr(33), 1}), HasSubstr("s32 on entry + 64"));
  EXPECT_THAT(registerFigures(*frame, 1, {sgpr(2), 1}), HasSubstr("SRSRC word 2"));
  EXPECT_THAT(instructionFigures(*frame, 1), HasSubstr("bytes 9 to 12"));
}

TEST(InstructionFigures, NameWhatALoadReads) {
  const SnapshotRef snapshot = example("scale.s");
  EXPECT_THAT(instructionFigures(*snapshot, instructionOf(*snapshot, "load_argument s_factor")),
              HasSubstr("factor (float), count (uint)"));
  const SnapshotRef packet =
      check(kernel("gfx900", "s_load_dword s4, s[0:1], 12\ns_endpgm", ".amdhsa_user_sgpr_dispatch_ptr 1"));
  EXPECT_THAT(instructionFigures(*packet, 0), HasSubstr("grid\\_size\\_x"));
}

} // namespace
} // namespace wavelens::testing

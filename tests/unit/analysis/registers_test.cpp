#include "analysis/entry_state.h"
#include "analysis/liveness.h"
#include "analysis/register_counts.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"
#include "workgroup/figures.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> entryOf(std::string_view text, std::string_view name = "k") {
  const SnapshotRef snapshot = check(text);
  std::vector<std::string> rows;
  for (const EntryRegister& entry : entryStateOf(functionNamed(*snapshot, name)).registers)
    rows.push_back(concat(nameOf(entry.registers), ' ', entry.name));
  return rows;
}

std::vector<int> liveVgprs(std::string_view code) {
  const SnapshotRef snapshot = check(kernel("gfx900", code));
  std::vector<int> counts;
  for (const LiveCounts live : livenessOf(functionNamed(*snapshot, "k")).before)
    counts.push_back(live.vgprs);
  return counts;
}

Occupancy occupancyOf(std::string_view cpu, std::string_view directives) {
  return *wavelens::occupancyOf(functionNamed(*check(kernel(cpu, "s_endpgm", directives)), "k"));
}

TEST(EntryState, FollowsTheDescriptor) {
  const std::string directives =
      ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_system_sgpr_workgroup_id_z "
      "1\n.amdhsa_system_vgpr_workitem_id 1\n";
  EXPECT_THAT(entryOf(kernel("gfx900", "s_endpgm", directives + bufferScratch(0))),
              ElementsAre("s[0:3] SRSRC", "s[4:5] kernarg pointer", "s6 workgroup id X", "s7 workgroup id Z",
                          "s8 wave offset", "v0 work-item id X", "v1 work-item id Y"));
  EXPECT_THAT(
      entryOf(kernel("gfx942", "s_endpgm",
                     directives + ".amdhsa_user_sgpr_kernarg_preload_length 2\n.amdhsa_user_sgpr_count 6")),
      ElementsAre("s[0:1] kernarg pointer", "s[2:3] kernel arguments from byte 0", "s6 workgroup id X",
                  "s7 workgroup id Z", "v0 work-item ids X and Y"));
  EXPECT_THAT(entryOf(kernel("gfx1201", "s_endpgm")),
              ElementsAre("ttmp7 workgroup ids Y and Z", "ttmp9 workgroup id X", "v0 work-item id X"));
}

TEST(EntryState, FollowsTheStage) {
  EXPECT_THAT(entryOf(shader("gfx900", "hs", "s_endpgm", ""), "main"),
              ElementsAre("s5 wave offset", "s8 GIT pointer"));
  EXPECT_THAT(entryOf(shader("gfx803", "hs", "s_endpgm", "        .user_sgprs: 2\n"), "main"),
              ElementsAre("s0 GIT pointer", "s1 user data 1"));
}

TEST(Counts, CoverWritesCalleesAndPreloads) {
  const SnapshotRef snapshot =
      check(kernel("gfx942", concat(call("f"), "s_endpgm ; figure: k vgprs=3 agprs=6 sgprs=38")) +
            function("f", "v_add_u32 v2, 1, v20\nv_accvgpr_write_b32 a5, 0\ns_setpc_b64 s[30:31] ; figure: f "
                          "vgprs=3 agprs=6"));
  EXPECT_EQ(countsOf(functionNamed(*snapshot, "f")).llvmVgprs, 21U);
}

TEST(Counts, TakeAShadersReadsForPreloads) {
  check(shader("gfx1100", "ps", "v_add_f32 v0, v2, v3\ns_endpgm ; figure: main vgprs=4", ""));
}

TEST(Counts, LeaveOutInactiveLaneArguments) {
  check(R"(; figure: link vgprs=2
define amdgpu_cs_chain void @link(ptr addrspace(1) inreg %p, i32 %active, i32 %inactive) "amdgpu-dynamic-vgpr-block-size"="16" {
  %isActive = call i1 @llvm.amdgcn.init.whole.wave()
  %value = select i1 %isActive, i32 %active, i32 %inactive
  store i32 %value, ptr addrspace(1) %p
  ret void
})",
        on("gfx1201", "amdgcn--amdpal"), "test.ll");
}

TEST(Counts, AddTheExtraSgprs) {
  check(kernel("gfx803", "s_mov_b32 s9, 0\ns_endpgm ; figure: k sgprs=10"));
  check(kernel("gfx803", "s_mov_b32 s9, 0\ns_mov_b64 vcc, 0\ns_endpgm ; figure: k sgprs=12"));
  check(kernel("gfx803", "s_mov_b32 s9, 0\ns_mov_b64 flat_scratch, 0\ns_endpgm ; figure: k sgprs=16"));
  check(kernel("gfx900", "s_mov_b32 s9, 0\ns_endpgm ; figure: k sgprs=14"));
}

TEST(Occupancy, NamesItsLimitAndTheNextStep) {
  const Occupancy byVgprs = occupancyOf("gfx900", ".amdhsa_next_free_vgpr 52");
  EXPECT_EQ(byVgprs.waves, 4U);
  EXPECT_EQ(byVgprs.limit, Occupancy::Limit::Vgprs);
  EXPECT_EQ(byVgprs.nextStep, "declaring 4 fewer VGPRs (it uses 1) gives 5 waves");
  EXPECT_EQ(occupancyOf("gfx900", ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 83").nextStep,
            "declaring 1 fewer SGPR (it uses 5) gives 9 waves");
  const Occupancy byLds =
      occupancyOf("gfx900", ".amdhsa_next_free_vgpr 4\n.amdhsa_group_segment_fixed_size 40000");
  EXPECT_EQ(byLds.waves, 4U);
  EXPECT_EQ(byLds.nextStep, "using 7232 fewer bytes of LDS gives 8 waves");
}

TEST(Occupancy, DependsOnTheWaveSize) {
  EXPECT_EQ(occupancyOf("gfx1030", ".amdhsa_next_free_vgpr 128\n.amdhsa_wavefront_size32 1").waves, 8U);
  EXPECT_EQ(occupancyOf("gfx1030", ".amdhsa_next_free_vgpr 128\n.amdhsa_wavefront_size32 0").waves, 4U);
}

TEST(Liveness, EndsAtTheLastRead) {
  EXPECT_THAT(
      liveVgprs("v_mov_b32 v1, 1\nv_mov_b32 v1, 2\nv_add_u32 v2, v0, v1\nds_write_b32 v2, v2\ns_endpgm"),
      ElementsAre(1, 1, 2, 1, 0));
}

TEST(Liveness, GoesRoundLoops) {
  EXPECT_THAT(liveVgprs("s_cmp_eq_u32 s0, 0\nv_mov_b32 v1, 0\n.L: v_add_u32 v2, v1, v1\ns_nop "
                        "0\ns_cbranch_scc1 .L ; expect: endless-loop\ns_endpgm"),
              ElementsAre(0, 0, 1, 1, 1, 0));
}

TEST(Liveness, SurvivesAWriteUnderAPartialExecOrToAHalf) {
  EXPECT_THAT(liveVgprs("v_mov_b32 v1, 1\ns_and_saveexec_b64 s[2:3], 1\nv_mov_b32 v2, 5\nv_mov_b32 v1, "
                        "v2\ns_or_b64 exec, exec, s[2:3]\nds_write_b32 v1, v1\ns_endpgm"),
              ElementsAre(0, 1, 1, 2, 1, 1, 0));
  EXPECT_THAT(liveVgprs("v_mov_b32 v1, 1\nv_mov_b32_sdwa v1, v0 dst_sel:WORD_1 "
                        "dst_unused:UNUSED_PRESERVE\nds_write_b32 v1, v1\ns_endpgm"),
              ElementsAre(1, 2, 1, 0));
}

} // namespace
} // namespace wavelens::testing

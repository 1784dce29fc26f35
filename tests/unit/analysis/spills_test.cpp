// Spills are told from other moves by the code alone, and counted as the compiler counts them.
#include "analysis/register_peak.h"
#include "analysis/spills.h"
#include "unit/support/check.h"
#include "unit/support/hip.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;

SpillCounts spillsIn(std::string_view code, SpillKind kind) {
  const SnapshotRef snapshot = snapshotOf(kernel("gfx942", concat(code, "\ns_endpgm"), flatScratch(256)));
  return spillsOf(functionNamed(*snapshot, "k")).of(kind);
}

TEST(Spills, CountsRegistersAndThoseInLoops) {
  EXPECT_EQ(spillsIn(R"(
    scratch_store_dwordx4 off, v[0:3], off
    .Lloop:
    scratch_load_dwordx2 v[0:1], off, off
    scratch_store_dword off, v0, off
    s_cbranch_scc1 .Lloop
    scratch_load_dwordx4 v[0:3], off, off)",
                     SpillKind::Vgpr),
            (SpillCounts{.spills = 5, .reloads = 6, .spillsInLoops = 1, .reloadsInLoops = 2}));
}

TEST(Spills, LeavesOutLocals) {
  EXPECT_EQ(spillsIn("scratch_store_dword off, v0, off sc0 sc1\nscratch_load_dword v0, off, off sc0 sc1",
                     SpillKind::Vgpr),
            SpillCounts{});
  // An indexed array of two words, one of which is also read by name, and a spill slot above it.
  EXPECT_EQ(spillsIn(R"(
    scratch_store_dwordx2 off, v[0:1], off
    scratch_store_dword off, v2, off offset:8
    scratch_load_dword v1, v0, off
    scratch_load_dword v3, off, off
    scratch_load_dword v2, off, off offset:8)",
                     SpillKind::Vgpr),
            (SpillCounts{.spills = 1, .reloads = 1}));
}

TEST(Spills, FollowsALaneThroughScratch) {
  EXPECT_EQ(spillsIn(R"(
    v_writelane_b32 v5, s0, 0
    scratch_store_dword off, v5, off
    v_mov_b32 v5, 0
    scratch_load_dword v6, off, off
    v_readlane_b32 s1, v6, 0
    v_readlane_b32 s2, v5, 0)",
                     SpillKind::Sgpr),
            (SpillCounts{.spills = 1, .reloads = 1}));
}

TEST(Spills, LeavesOutWhatIsComputedWith) {
  EXPECT_EQ(spillsIn("v_writelane_b32 v5, s0, 16\nv_add_u32 v1, v5, v0\nv_readlane_b32 s1, v5, 16",
                     SpillKind::Sgpr),
            SpillCounts{});
  EXPECT_EQ(spillsIn(R"(
    v_accvgpr_write_b32 a0, v0
    v_accvgpr_write_b32 a4, v0
    v_mfma_f32_16x16x4_f32 a[0:3], v0, v0, a[0:3]
    v_accvgpr_read_b32 v1, a0
    v_accvgpr_read_b32 v2, a4)",
                     SpillKind::Agpr),
            (SpillCounts{.spills = 1, .reloads = 1}));
}

TEST(Spills, LeavesOutRegistersThatAreSavedForTheCaller) {
  for (const std::string_view cpu : {"gfx900", "gfx1100"}) {
    const Hip hip(R"(
      __attribute__((device)) float other(float);
      __attribute__((device, used)) float twice(float a, float b) { return other(a) * b + other(b); })",
                  cpu);
    for (const Hip::Form form : {Hip::Form::Assembly, Hip::Form::Object})
      EXPECT_EQ(spillsOf(functionNamed(*hip.analysed(form), "_Z5twiceff")).total, SpillCounts{}) << cpu;
  }
}

constexpr std::string_view Spiller = R"(extern "C" __attribute__((global, amdgpu_num_vgpr(24)))
void k(float* out, const float* in, int n) {
  float sums[40];
  _Pragma("unroll") for (int j = 0; j < 40; j++) sums[j] = in[__builtin_amdgcn_workitem_id_x() + j * 64];
  for (int i = 0; i < n; i++)
    _Pragma("unroll") for (int j = 0; j < 40; j++) sums[j] = sums[j] * in[i] + sums[(j + 1) % 40];
  _Pragma("unroll") for (int j = 0; j < 40; j++) out[__builtin_amdgcn_workitem_id_x() + j * 64] = sums[j];
})";

TEST(Spills, AgreeWithTheCompilerInEveryForm) {
  for (const std::string_view cpu : {"gfx900", "gfx1201"}) {
    const Hip hip(Spiller, cpu);
    for (const Hip::Form form : Hip::Forms) {
      SCOPED_TRACE(concat(cpu, " in form ", static_cast<int>(form)));
      const SnapshotRef snapshot = hip.analysed(form);
      const Function& k = functionNamed(*snapshot, "k");
      const SpillCounts counts = spillsOf(k).of(SpillKind::Vgpr);
      EXPECT_EQ(counts.spills, k.declared.metadata->find(".vgpr_spill_count")->number);
      EXPECT_GT(counts.reloadsInLoops, 0U);
      EXPECT_FALSE(spillsOf(k).isEstimate);
      const RegisterPeak& peak = *registerPeakOf(k);
      EXPECT_GT(peak.spilled, 0U);
      EXPECT_GE(peak.values.front().registers, 20U);
      EXPECT_THAT(describeOrigin(k.program(), peak.values.front()), ::testing::AnyOf("k.hip:4", "k.hip:6"));
    }
  }
}

TEST(RegisterPeak, FollowsValuesBackThroughSpillsAndCopies) {
  const SnapshotRef snapshot = snapshotOf(kernel("gfx942", R"(.file 1 "a.hip"
    .loc 1 10
    ds_read_b128 v[4:7], v0
    .loc 1 20
    scratch_store_dwordx2 off, v[4:5], off
    v_mov_b32 v8, v6
    .loc 1 30
    ds_read_b64 v[4:5], v0
    .loc 1 40
    ds_write_b64 v0, v[4:5]
    scratch_load_dwordx2 v[4:5], off, off
    ds_write_b64 v8, v[4:5]
    ds_write_b32 v0, v7
    s_endpgm)",
                                                 flatScratch(8)));
  const Function& k = functionNamed(*snapshot, "k");
  const RegisterPeak& peak = *registerPeakOf(k);
  EXPECT_EQ(describePeak(k, peak), "7 VGPRs needed at a.hip:40, 2 of them spilled");
  std::vector<std::string> lines;
  lines.reserve(peak.values.size());
  for (const LiveValues& values : peak.values)
    lines.push_back(concat(values.registers, '/', values.spilled, ' ', describeOrigin(k.program(), values)));
  EXPECT_THAT(lines, ElementsAre("4/2 a.hip:10", "2/0 a.hip:30", "1/0 the function's inputs"));
}

} // namespace
} // namespace wavelens::testing

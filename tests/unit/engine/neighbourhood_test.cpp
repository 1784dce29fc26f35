// What is shown from the code around an edit must be what the check of the whole kernel finds.
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr std::string_view Start = R"(.macro store buffer
  global_load_dword v3, v1, s[4:5]
  s_waitcnt vmcnt(0)
  ds_write_b32 v1, v3 offset:\buffer*1024
  s_waitcnt lgkmcnt(0)
  s_barrier
.endm
.macro add buffer
  ds_read_b32 v4, v2 offset:\buffer*1024
  s_waitcnt lgkmcnt(0)
  v_add_f32 v5, v5, v4
.endm
s_load_dwordx2 s[4:5], s[0:1], 0
s_waitcnt lgkmcnt(0)
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, 256, v1
v_mov_b32 v5, 0
s_mov_b32 s8, 0
store 0
)";

std::string filler(unsigned count) { return concat(".rept ", count, "\nv_mul_f32 v5, v5, v5\n.endr\n"); }

std::string wholeFile(std::string_view code) {
  return "; wavelens: --workgroup-size=128 --dynamic-lds=8192\n" +
         kernel("gfx942", concat(Start, code, "s_endpgm"), ".amdhsa_user_sgpr_kernarg_segment_ptr 1");
}

struct Shown {
  std::set<std::string> first;
  std::set<std::string> settled;
};

/// Also holds that a finding, once shown, never goes out of sight.
Shown afterEdit(std::string text, std::size_t at, std::string_view from, std::string_view to) {
  const auto setOf = [](const Snapshot& snapshot) {
    const std::vector<std::string> all = findings(snapshot);
    return std::set(all.begin(), all.end());
  };
  const SnapshotRef previous = engine().analyse({std::make_shared<SourceFile>("/test.s", text)});
  text.replace(text.find(from, at), from.size(), to);
  Shown shown;
  const auto staysInSight = [&](const SnapshotRef& snapshot) {
    EXPECT_THAT(setOf(*snapshot), ::testing::IsSupersetOf(shown.first));
  };
  const SnapshotRef settled =
      engine().analyse({.file = std::make_shared<SourceFile>("/test.s", text),
                        .previous = previous,
                        .onQuickResult = staysInSight,
                        .onPreview = [&](const SnapshotRef& snapshot) { shown.first = setOf(*snapshot); }});
  staysInSight(settled);
  shown.settled = setOf(*settled);
  return shown;
}

/// `before` is far from the edit, which is in `near`.
Shown afterEdit(std::string_view before, std::string_view near, std::string_view from, std::string_view to) {
  const std::string text =
      wholeFile(concat(filler(1500), before, filler(1500), "; near\n", near, filler(4000)));
  return afterEdit(text, text.find("; near"), from, to);
}

const std::string Exchange = "add 0\nstore 1\nadd 1\nstore 0\n";
const std::string Fetch = "global_load_dword v6, v1, s[4:5]\ns_waitcnt vmcnt(0)\nv_add_f32 v5, v5, v6\n";
const std::string Padded = "v_readfirstlane_b32 s9, v0\ns_nop 4\nv_readlane_b32 s10, v0, s9\n";

TEST(Neighbourhood, ShowsAWaitAHazardAndARaceBeforeTheKernelIsChecked) {
  EXPECT_THAT(afterEdit(Exchange, Fetch, "vmcnt(0)", "vmcnt(1)").first, ElementsAre("38 missing-wait"));
  EXPECT_THAT(afterEdit(Exchange, Padded, "nop 4", "nop 0").first, ElementsAre("38 hazard"));
  EXPECT_THAT(afterEdit(Exchange, Exchange, "store 1", "store 0").first, ElementsAre("37 data-race"));
}

TEST(Neighbourhood, KeepsDistantCodeThatDecidesABranchOrAnAddress) {
  const std::string guarded = concat("s_cmp_eq_u32 s8, 1\ns_cbranch_scc1 .Lskip\n", Fetch, ".Lskip:\n");
  EXPECT_THAT(afterEdit("s_mov_b32 s8, 1\n", guarded, "vmcnt(0)", "vmcnt(1)").settled, IsEmpty());
  EXPECT_THAT(afterEdit("v_add_u32 v2, 4096, v2\n", Exchange, "store 1", "store 0").settled, IsEmpty());
}

TEST(Neighbourhood, IsQuietAboutCodeThatADistantBranchSkips) {
  EXPECT_THAT(afterEdit("s_endpgm\n", Fetch, "vmcnt(0)", "vmcnt(1)").settled, IsEmpty());
}

TEST(Neighbourhood, ShowsNothingThatTheWholeKernelDoesNot) {
  const std::vector<std::pair<std::string_view, std::string_view>> slips{
      {"vmcnt(0)", "vmcnt(1)"}, {"nop 4", "nop 0"}, {"store 1", "store 0"}, {"add 1", "add 0"}};
  const std::vector<std::string> plain{Exchange, Fetch, Padded, filler(150)};
  const std::vector<std::string> changes{"s_xor_b32 s8, s8, 1\n", "v_xor_b32 v2, 4096, v2\n",
                                         "v_cmp_gt_u32 vcc, 64, v0\ns_and_b64 exec, exec, vcc\n"};
  unsigned previews = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    std::string code;
    for (int n = 0; n < 120; ++n) {
      const std::string& piece = plain[random() % plain.size()];
      const unsigned form = random() % 240;
      code += form == 0   ? changes[random() % changes.size()]
              : form < 20 ? concat("s_cmp_eq_u32 s8, 1\ns_cbranch_scc0 .L", n, '\n', piece, ".L", n, ":\n")
              : form < 80 ? concat("s_mov_b32 s6, 3\n.L", n, ":\n", piece,
                                   "s_sub_u32 s6, s6, 1\ns_cmp_lg_u32 s6, 0\ns_cbranch_scc1 .L", n, '\n')
                          : piece;
    }
    const std::string text = wholeFile(code + Exchange + Fetch + Padded);
    const auto [from, to] = slips[seed % slips.size()];
    SCOPED_TRACE(concat("seed ", seed));
    previews += afterEdit(text, text.size() - 300 - random() % code.size(), from, to).first.empty() ? 0 : 1;
  }
  EXPECT_GT(previews, 8U);
}

} // namespace
} // namespace wavelens::testing

// Advice on waits, padding and writes, and that following it breaks nothing.
#include "program/fix_set.h"
#include "unit/support/kernels.h"
#include "unit/timing/snippets.h"

#include <random>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

SnapshotRef advised(std::string_view gpu, std::string_view code) {
  return snapshotOf(
      concat("; wavelens: --advice --workgroup-size=128\n",
             kernel(gpu, concat(code, "\ns_endpgm"),
                    ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_group_segment_fixed_size 8192\n"
                    ".amdhsa_next_free_vgpr 32")));
}

/// The titles of the fixes of one kind of advice on a loop.
std::vector<std::string> onLoop(std::string_view code, std::string_view body,
                                std::string_view gpu = "gfx942") {
  const SnapshotRef snapshot = advised(gpu, concat("v_lshlrev_b32 v1, 2, v0\n.Ltrip:\n", body,
                                                   "\ns_sub_u32 s2, s2, 1\ns_cbranch_scc0 .Ltrip"));
  std::vector<std::string> titles;
  for (const Diagnostic& hint : snapshot->diagnostics)
    if (hint.code == code)
      titles.push_back(hint.fixes.empty() ? "no fix" : hint.fixes.front().title);
  return titles;
}

std::vector<std::string> waits(std::string_view body, std::string_view gpu = "gfx942") {
  return onLoop("strict-wait", body, gpu);
}

const std::string Load2 = "global_load_dword v2, v1, s[0:1]\n",
                  Load3 = "global_load_dword v3, v1, s[0:1] offset:512\n", Drain = "s_waitcnt vmcnt(0)\n",
                  Use2 = "v_add_f32 v4, v2, v2\n", Use3 = "v_add_f32 v5, v3, v3\n",
                  Work = repeated("v_mul_f32 v6, v0, v0", 20);

TEST(StrictWait, GivesTheWeakestThatServes) {
  EXPECT_THAT(waits(Load2 + Work + Load3 + Drain + Use2 + Work + Drain + Use3),
              ElementsAre("Change it to s_waitcnt vmcnt(1)"));
  EXPECT_THAT(waits(Load2 + Drain + Work + Drain + Use2), ElementsAre("Remove this s_waitcnt"));
  EXPECT_THAT(waits(Load2 + Load3 + Drain + Use2 + Work + Use3), IsEmpty());
  EXPECT_THAT(waits("global_load_b32 v2, v1, s[0:1]\n" + Work +
                        "global_load_b32 v3, v1, s[0:1]\ns_wait_loadcnt 0\n" + Use2 + Work +
                        "s_wait_loadcnt 0\n" + Use3,
                    "gfx1201"),
              ElementsAre("Change it to s_wait_loadcnt 1"));
}

TEST(StrictWait, LetsAPrefetchPassABarrierButNotLds) {
  EXPECT_THAT(
      waits(Drain + "ds_write_b32 v1, v2\n" + Load2 + "s_waitcnt vmcnt(0) lgkmcnt(0)\ns_barrier\n" + Work),
      ElementsAre("Change it to s_waitcnt lgkmcnt(0)"));
  for (const std::string access :
       {"ds_write_b32 v1, v0", "ds_read_b32 v2, v1", "buffer_load_dword v1, s[4:7], 0 offen lds",
        "global_store_dword v1, v0, s[0:1]"})
    EXPECT_THAT(waits(access + "\ns_waitcnt 0\ns_barrier\n" + Work + "s_waitcnt 0"), IsEmpty()) << access;
}

TEST(StrictWait, KeepsTheOrderOfGlobalMemory) {
  for (const std::string later :
       {"buffer_inv sc1", "global_atomic_add v1, v0, s[0:1]", "flat_store_dword v[8:9], v0",
        "global_load_dword v7, v1, s[0:1] sc1", "s_memtime s[6:7]", "s_sendmsg 1"})
    EXPECT_THAT(waits(Load2 + Drain + later + '\n' + Work + "s_waitcnt 0\n" + Use2), IsEmpty()) << later;
}

TEST(StrictWait, LooksAtEveryPath) {
  EXPECT_THAT(waits(Load2 + Drain + Work + "s_cbranch_vccz .Lskip\n" + Drain + ".Lskip:\n" + Use2),
              IsEmpty());
}

TEST(StrictWait, EditsAMacroOnlyIfEveryCallAllowsIt) {
  const std::string macro =
      ".macro FETCH\n" + Load2 + Drain + ".endm\nFETCH\n" + Work + Drain + Use2 + "FETCH\n";
  EXPECT_THAT(waits(macro + Work + Drain + Use2),
              ElementsAre("Remove this s_waitcnt", "Remove this s_waitcnt"));
  EXPECT_THAT(waits(macro + Use2), ElementsAre("no fix"));
}

TEST(StrictWait, SaysWhatItSaves) {
  const SnapshotRef snapshot =
      advised("gfx942", ".Ltrip:\n" + Load2 + Drain + Work + Drain + Use2 + "s_cbranch_scc0 .Ltrip");
  const Diagnostic& hint = diagnosticOf(*snapshot, "strict-wait");
  EXPECT_THAT(hint.message, HasSubstr("saves an estimated 8"));
  EXPECT_EQ(hint.severity, Severity::Hint);
  EXPECT_FALSE(hint.fixes.at(0).mayBeSafe);
}

TEST(NeedlessNop, KeepsWhatAHazardNeeds) {
  const std::string write = "v_readfirstlane_b32 s0, v0\n",
                    read = "global_load_dword v2, v1, s[0:1]\n" + Drain;
  EXPECT_THAT(onLoop("needless-nop", write + "s_nop 7\n" + read), ElementsAre("Change it to s_nop 4"));
  EXPECT_THAT(onLoop("needless-nop", write + "s_nop 4\n" + read), IsEmpty());
  EXPECT_THAT(onLoop("needless-nop", write + "s_nop 3\ns_nop 3\n" + read),
              ElementsAre("Change it to s_nop 0"));
  EXPECT_THAT(onLoop("needless-nop", Work + "s_nop 1\n" + Work), ElementsAre("Remove this s_nop"));
  EXPECT_THAT(onLoop("needless-nop", write + "s_nop 1\n" + read), IsEmpty()) << "it is too short already";
}

TEST(NeedlessNop, KeepsWhatOnlyLlvmPads) {
  const std::string compare = "v_cmp_eq_u32 vcc, 0, v0\n",
                    select = "v_cndmask_b32 v2, 0, v0, vcc\nds_write_b32 v1, v2";
  EXPECT_THAT(onLoop("needless-nop", compare + "s_nop 1\n" + select), IsEmpty());
  EXPECT_THAT(onLoop("needless-nop", compare + "s_nop 5\n" + select), ElementsAre("Change it to s_nop 1"));
  EXPECT_THAT(
      onLoop("needless-nop", "s_mov_b32 m0, 0\ns_nop 0\nbuffer_load_dword v1, s[4:7], 0 offen lds\n" + Drain),
      IsEmpty());
  EXPECT_THAT(onLoop("needless-nop", Load2 + "s_nop 0\n" + Load3 + Drain + Use2 + Use3), IsEmpty());
}

TEST(UnreadWrite, SparesWhatMayStillBeRead) {
  const auto unread = [](const std::string& body, std::string_view gpu = "gfx942") {
    return onLoop("unread-write", body + "\nds_write_b32 v1, v2", gpu).size();
  };
  EXPECT_EQ(unread("v_mov_b32 v2, 1\nv_mov_b32 v2, 2"), 1U);
  EXPECT_EQ(
      unread("v_mov_b32 v2, 1\ns_and_saveexec_b64 s[4:5], vcc\nv_mov_b32 v2, 2\ns_mov_b64 exec, s[4:5]"), 0U);
  EXPECT_EQ(unread("v_mov_b32 v2, 1\nv_writelane_b32 v2, s0, 3"), 0U);
  EXPECT_EQ(unread("v_mov_b32 v2, 1\nv_add_f16 v2, v0, v0", "gfx1030"), 0U);
  EXPECT_EQ(unread("v_add_co_u32 v3, vcc, v0, v0\nv_addc_co_u32 v2, vcc, 0, v0, vcc"), 0U);
  EXPECT_EQ(unread("v_mov_b32 v2, v3\nv_mov_b32 v3, v0"), 0U) << "the next trip reads it";
  EXPECT_EQ(unread("s_mov_b32 m0, -1\nv_mov_b32 v2, 1", "gfx803"), 0U);
}

TEST(Advice, IsOffUnlessAskedFor) {
  EXPECT_THAT(snapshotOf(kernel("gfx942", "v_mov_b32 v2, 1\ns_endpgm"))->diagnostics, IsEmpty());
}

/// A kernel that is right because it waits and pads after everything.
std::string cautiousKernel(std::mt19937& random, std::string_view gpu) {
  const auto v = [&] { return concat('v', 4 + random() % 6); };
  const bool isSplit = gpu == "gfx1201";
  const std::string barrier = isSplit ? "s_barrier_signal -1\ns_barrier_wait -1" : "s_barrier";
  const std::string wait =
      isSplit ? "s_wait_loadcnt_dscnt 0\ns_wait_kmcnt 0" : "s_waitcnt vmcnt(0) lgkmcnt(0)";
  std::string code =
      "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\ns_mov_b32 s2, s0\ns_mov_b32 s4, 0\ns_mov_b32 s5, 0\n";
  for (int reg = 4; reg < 20; ++reg)
    code += concat("v_mov_b32 v", reg, ", 0\n");
  code += "s_nop 7\n.Ltrip:\n";
  for (int step = 0; step < 14; ++step) {
    const std::array choices{concat("global_load_dword ", v(), ", v1, s[0:1]"),
                             concat("global_load_dword ", v(), ", v2, s[0:1]"),
                             concat("s_load_dword s", 4 + random() % 2, ", s[0:1], 0"),
                             concat("v_add_f32 ", v(), ", s", 4 + random() % 2, ", ", v()),
                             concat("v_exp_f32 ", v(), ", ", v()),
                             concat("v_mov_b32_dpp ", v(), ", ", v(), " row_shr:1"),
                             concat("v_readfirstlane_b32 s5, ", v()),
                             concat("ds_write_b32 v1, ", v(), '\n', wait, '\n', barrier, "\nds_read_b32 ",
                                    v(), ", v2\n", wait, '\n', barrier),
                             concat("s_cmp_eq_u32 s4, ", step, "\ns_cbranch_scc1 .Lskip", step,
                                    "\nds_read_b32 ", v(), ", v1 offset:4096\n", wait, "\n.Lskip", step, ':'),
                             gpu == "gfx942"
                                 ? concat("v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[6:7], v[8:11]")
                                 : concat("v_mul_f32 ", v(), ", ", v(), ", ", v())};
    code += concat(choices[random() % choices.size()], '\n', wait, "\ns_nop 7\n",
                   isSplit || gpu == "gfx1100" ? "s_waitcnt_depctr 0\n" : "");
  }
  code += "s_sub_u32 s2, s2, 1\ns_cbranch_scc0 .Ltrip\nv_or_b32 v1, 4096, v1\n";
  for (int reg = 4; reg < 8; ++reg)
    code += concat("global_store_dword v1, v", reg, ", s[0:1] offset:", 512 * (reg - 4), '\n');
  return code;
}

TEST(Advice, DrawsNoWarningWhenItIsFollowed) {
  std::mt19937 random(17); // NOLINT(bugprone-random-generator-seed): the same cases on each run
  std::map<std::string, unsigned> followed;
  for (int round = 0; round < 25; ++round) {
    const std::string_view gpu = std::array{"gfx942", "gfx900", "gfx1030", "gfx1100", "gfx1201"}[round % 5];
    SnapshotRef snapshot = advised(gpu, cautiousKernel(random, gpu));
    const auto faults = [](const Snapshot& checked) {
      return std::ranges::count_if(checked.diagnostics, [](const Diagnostic& d) {
        return isOneOf(d.code, {"missing-wait", "hazard", "data-race", "llvm", "undefined-read"});
      });
    };
    ASSERT_EQ(faults(*snapshot), 0) << snapshot->file->text()
                                    << ::testing::PrintToString(findings(*snapshot));
    // Any part of the advice, and then all that is left.
    for (const unsigned oneIn : {2, 1, 1}) {
      std::vector<Edit> edits;
      for (const Diagnostic& hint : snapshot->diagnostics)
        if (hint.severity == Severity::Hint && !hint.fixes.empty() && random() % oneIn == 0) {
          edits.insert(edits.end(), hint.fixes.front().edits.begin(), hint.fixes.front().edits.end());
          ++followed[hint.code];
        }
      snapshot = snapshotOf(applyEdits(*snapshot->file, edits));
      ASSERT_EQ(faults(*snapshot), 0)
          << snapshot->file->text() << ::testing::PrintToString(findings(*snapshot));
    }
  }
  for (const char* code : {"strict-wait", "needless-nop", "unread-write"})
    EXPECT_GT(followed[code], 25U) << code;
}

} // namespace
} // namespace wavelens::testing

#include "features/figures_workgroup.h"
#include "features/lane_formula.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"
#include "workgroup/workgroup.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A kernel with its arguments behind s[0:1]. Each work-item has its own word of LDS at v1, and one of
/// another wave at v2.
std::string exchange(std::string_view code, std::string_view cpu = "gfx942",
                     std::string_view options = "--workgroup-size=128") {
  return concat("; wavelens: ", options, '\n',
                kernel(cpu, concat("v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\n", code, "\ns_endpgm"),
                       ".amdhsa_group_segment_fixed_size 2048\n.amdhsa_user_sgpr_kernarg_segment_ptr "
                       "1\n.amdhsa_kernarg_size 64"));
}

std::string messageOf(const SnapshotRef& snapshot, std::string_view code = "data-race") {
  return diagnosticOf(*snapshot, code).message;
}

constexpr std::string_view Barrier = "s_waitcnt lgkmcnt(0)\ns_barrier\n";
constexpr std::string_view LoadArguments = "s_load_dwordx4 s[8:11], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n";

TEST(Races, ComeWithAWitness) {
  EXPECT_EQ(messageOf(check(exchange("ds_write_b32 v1, v0\nds_read_b32 v3, v2 ; expect: data-race"))),
            "wave 0 reads bytes 256 to 259, which wave 1 writes on line 8, with no barrier between");
  check(exchange(concat("ds_write_b32 v1, v0\n", Barrier, "ds_read_b32 v3, v2")));
}

TEST(Races, AreOnlyPossibleWhereAnArgumentBoundsTheLanesOfEachWave) {
  const auto bounded = [](std::string_view id, std::string_view expected) {
    check(exchange(concat(
        LoadArguments, "ds_write_b32 v1, v0\nv_and_b32 v4, 63, v0\nv_cmp_gt_i32 vcc, s8, ", id,
        "\ns_and_saveexec_b64 s[12:13], vcc\nds_read_b32 v3, v1 offset:32 ; expect: data-race", expected)));
  };
  bounded("v4", " (information)");
  bounded("v0", "");
  check(exchange(concat(LoadArguments, "s_cmp_gt_i32 s8, 0\ns_cbranch_scc0 .Lend\nds_write_b32 v1, v0\n",
                        "v_and_b32 v4, 63, v0\nv_cmp_gt_i32 vcc, s8, v4\ns_and_saveexec_b64 s[12:13], vcc\n",
                        "ds_read_b32 v3, v1 offset:32 ; expect: data-race (information)\n.Lend:")));
}

TEST(Races, AreNotBetweenTheTwoWaysOfAMaskThatAWaveWithFewerLanesShares) {
  check(exchange(concat(LoadArguments, R"(s_cmp_lg_u32 s8, 1
s_cselect_b64 s[14:15], -1, 0
s_cmp_lg_u32 s9, 0
s_cselect_b64 s[16:17], -1, 0
s_and_b64 vcc, exec, s[14:15]
s_cmp_lg_u32 s10, 0
s_cbranch_scc1 .Lpicked
s_and_b64 vcc, exec, s[16:17]
.Lpicked:
s_barrier
s_cbranch_vccz .Lread
ds_write_b32 v1, v0
s_endpgm
.Lread:
ds_read_b32 v3, v2)"),
                 "gfx942", "--workgroup-size=70"));
}

TEST(Races, AreNotPassedAsCleanInGlobalMemoryPastAnUnknownCall) {
  const std::string code = concat(LoadArguments, "global_store_dword v1, v0, s[8:9]\ns_mov_b32 s32, 0\n",
                                  "s_swappc_b64 s[30:31], s[10:11]");
  EXPECT_THAT(messageOf(snapshotOf(exchange(code)), "incomplete"), HasSubstr("the callee is not known"));
}

TEST(Races, KeepTheirNoteOfAnIncompleteRunWhileTheNextIsAwaited) {
  const auto fileWith = [](std::string_view line) {
    return std::make_shared<SourceFile>(
        "/tests/k.s",
        exchange(concat(line, "\ns_mov_b32 s32, 0\nds_write_b32 v1, v0\ns_swappc_b64 s[30:31], s[0:1]")));
  };
  SnapshotRef early;
  engine().analyse({.file = fileWith("s_nop 1"),
                    .previous = engine().analyse({fileWith("s_nop 0")}),
                    .onQuickResult = [&](SnapshotRef snapshot) { early = std::move(snapshot); }});
  ASSERT_TRUE(early);
  EXPECT_THAT(messageOf(early, "incomplete"), HasSubstr("the callee is not known"));
}

TEST(Races, AreNotSoughtInLoopsThatNestTooDeeply) {
  std::string code = concat("ds_write_b32 v1, v0\n", Barrier);
  for (int depth = 0; depth < 65; ++depth)
    code = concat(".L", depth, ":\ns_nop 0\n", code, "s_sub_u32 s2, s2, 1\ns_cbranch_scc0 .L", depth, '\n');
  EXPECT_THAT(messageOf(snapshotOf(exchange(code)), "incomplete"), HasSubstr("the loops nest too deeply"));
}

TEST(Races, NeedTwoWavesAndADifference) {
  check(exchange("ds_write_b32 v1, v0\nv_xor_b32 v2, 4, v1\nds_read_b32 v3, v2"));
  check(exchange("ds_write_b32 v1, v0\nds_read_b32 v3, v2", "gfx942", "--workgroup-size=64"));
  check(exchange("ds_add_u32 v1, v0\nds_add_u32 v2, v0"));
  check(exchange("v_mov_b32 v3, 7\nds_write_b32 v1, v3\nds_write_b32 v2, v3"));
  check(exchange("ds_write_b32 v1, v0\nds_write_b32 v2, v0 ; expect: data-race"));
}

TEST(Races, SeeEachFormsBytes) {
  check(exchange("ds_write_b8 v1, v0\nds_read_u8 v3, v2 offset:1"));
  check(exchange("ds_write_b16 v1, v0\nds_read_u8 v3, v2 offset:1 ; expect: data-race"));
  check(exchange("ds_write2st64_b32 v1, v0, v0 offset1:2\nds_read_b32 v3, v1 offset:512"));
  check(
      exchange("ds_write2st64_b32 v1, v0, v0 offset1:2\nds_read_b32 v3, v2 offset:512 ; expect: data-race"));
  check(exchange("s_mov_b32 m0, 0\ns_nop 1\nds_write_addtid_b32 v0 ; expect: data-race"));
}

TEST(Races, AreMendedByTheWeakestWait) {
  const SnapshotRef snapshot =
      check(exchange("ds_write_b32 v1, v0\nds_write_b32 v1, v0 offset:1024\ns_barrier\nds_read_b32 v3, v2 ; "
                     "expect: data-race"));
  EXPECT_THAT(fixed(*snapshot, "data-race"), HasSubstr("s_waitcnt lgkmcnt(1)\ns_barrier"));
  const SnapshotRef weak = check(exchange(
      "ds_write_b32 v1, v0\ns_waitcnt lgkmcnt(1)\ns_barrier\nds_read_b32 v3, v2 ; expect: data-race"));
  EXPECT_THAT(fixed(*weak, "data-race"), HasSubstr("v0\ns_waitcnt lgkmcnt(0)\ns_barrier"));
}

TEST(Races, AreMendedInTheBarriersOwnBlock) {
  const SnapshotRef snapshot = check(exchange(
      "ds_write_b32 v1, v0\ns_branch .Lmeet\n.Lread:\nds_read_b32 v3, v2 ; expect: data-race\ns_endpgm\n"
      "s_waitcnt lgkmcnt(1)\n.Lmeet:\ns_barrier\ns_branch .Lread"));
  EXPECT_THAT(findings(*snapshotOf(fixed(*snapshot, "data-race"))), ::testing::IsEmpty());
}

TEST(Races, CrossTripsButNotTwoBuffers) {
  const auto loop = [](std::string_view store, std::string_view flip) {
    return exchange(concat(LoadArguments, ".Lloop:\n", store, '\n', Barrier,
                           "ds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\n", flip,
                           "s_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 .Lloop"));
  };
  check(loop("ds_write_b32 v1, v0 ; expect: data-race", ""));
  check(loop("ds_write_b32 v1, v0", "v_xor_b32 v1, 1024, v1\nv_xor_b32 v2, 1024, v2\n"));
}

TEST(Races, AreFoundAfterALongLoop) {
  check(exchange(
      "s_mov_b32 s8, 1000000000\n.Lloop:\ns_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 .Lloop\n"
      "ds_write_b32 v1, v0\nds_read_b32 v3, v2 ; expect: data-race"));
}

TEST(Races, KnowTheCountOnceALoopHasEnded) {
  // Each trip leaves its own buffer in flight, and the parity of the count picks the other one.
  const auto tail = [](std::string_view branch, std::string_view mark) {
    return exchange(concat(
        LoadArguments,
        "s_mov_b32 s4, 0\ns_cmp_lt_u32 s8, 1\ns_cbranch_scc1 .Lend\n.Lloop:\ns_waitcnt lgkmcnt(0)\n"
        "ds_write_b32 v1, v0\ns_add_u32 s4, s4, 1\ns_cmp_lt_u32 s4, s8\ns_cbranch_scc0 .Ltail\ns_waitcnt "
        "lgkmcnt(0)\n"
        "ds_write_b32 v1, v0 offset:1024\ns_add_u32 s4, s4, 1\ns_cmp_lt_u32 s4, s8\ns_cbranch_scc1 .Lloop\n"
        ".Ltail:\ns_barrier\ns_bitcmp1_b32 s8, 0\n",
        branch, " .Lend\nds_read_b32 v3, v2", mark, "\n.Lend:"));
  };
  check(tail("s_cbranch_scc1", ""));
  check(tail("s_cbranch_scc0", " ; expect: data-race"));
}

TEST(Races, AreFoundPastAnUnknownMask) {
  check(exchange(concat(LoadArguments, "v_cmpx_le_u32 vcc, s8, v0\nv_mov_b32 v3, 0\ns_mov_b64 exec, "
                                       "-1\nds_write_b32 v1, v0\nds_read_b32 v3, v2 ; expect: data-race")));
  // v_cmpx_gt_i32_e64 s2, v2, as older compilers encoded it.
  check(exchange("s_mov_b32 s2, 1000\n.long 0xd4940000, 0x20402\nds_write_b32 v1, v0\nds_read_b32 v3, v2 ; "
                 "expect: data-race",
                 "gfx1030"));
}

TEST(Races, NeedBothAccessesOnOnePath) {
  const auto guarded = [](std::string_view second, std::string_view mark) {
    return exchange(concat(LoadArguments,
                           "s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .La\nds_write_b32 v1, v0\n.La:\n", second,
                           "\ns_cbranch_scc1 .Lb\nds_read_b32 v3, v2", mark, "\n.Lb:"));
  };
  check(guarded("s_cmp_lg_u32 s8, 0", ""));
  check(guarded("s_cmp_lg_u32 s9, 0", " ; expect: data-race"));
}

TEST(Races, IncludeAWavesOwnLoadToLds) {
  const std::string load = concat(
      LoadArguments,
      "v_readfirstlane_b32 s4, v1\ns_nop 4\ns_mov_b32 m0, s4\ns_nop 1\nglobal_load_lds_dword v1, s[8:9]\n");
  EXPECT_THAT(messageOf(check(exchange(load + "ds_read_b32 v3, v1 ; expect: data-race"))),
              HasSubstr("needs s_waitcnt vmcnt(0)"));
  check(exchange(load + "s_waitcnt vmcnt(0)\nds_read_b32 v3, v1"));
}

TEST(Races, IncludeGlobalMemoryBehindOnePointer) {
  const std::string store = concat(LoadArguments, "global_store_dword v1, v0, s[8:9]\n");
  check(exchange(store + "global_load_dword v3, v2, s[8:9] ; expect: data-race"));
  check(exchange(store + "global_load_dword v3, v2, s[10:11]"));
}

TEST(Races, FollowCallsAndLeaveOutTheStackAtAnyOptimisationLevel) {
  const auto module = [](std::string_view level, std::string_view between, std::string_view mark) {
    return concat("; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a ", level, R"(
      @tile = internal addrspace(3) global [128 x i32] poison
      define void @put(ptr addrspace(3) %to, i32 %value) noinline {
        store i32 %value, ptr addrspace(3) %to
        ret void
      }
      define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="128,128" {
        %local = alloca i32, addrspace(5)
        %flat = addrspacecast ptr addrspace(5) %local to ptr
        %id = call i32 @llvm.amdgcn.workitem.id.x()
        store volatile i32 %id, ptr %flat
        %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
        call void @put(ptr addrspace(3) %mine, i32 %id)
        )",
                  between, R"(
        %other = xor i32 %id, 64
        %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
        %value = load i32, ptr addrspace(3) %theirs)",
                  mark, R"(
        %own = load volatile i32, ptr %flat
        %to = getelementptr i32, ptr addrspace(1) %out, i32 %own
        store i32 %value, ptr addrspace(1) %to
        ret void
      })");
  };
  for (const std::string_view level : {"-O0", "-O2"}) {
    check(module(level, "call void @llvm.amdgcn.s.barrier()", ""), {}, "test.ll");
    check(module(level, "", " ; expect: data-race"), {}, "test.ll");
  }
}

TEST(Races, AreOnlyInformationForAGuessedLaunch) {
  check(exchange("ds_write_b32 v1, v0\nds_read_b32 v3, v2 ; expect: data-race (information)", "gfx942",
                 "--mcpu=gfx942"));
}

TEST(Races, SayWhereTheRunStopsShort) {
  const auto notesOf = [](std::string_view code) {
    return messageOf(snapshotOf(exchange(code)), "incomplete");
  };
  EXPECT_THAT(notesOf("ds_write_b32 v1, v0\ns_barier\nds_read_b32 v3, v2"), HasSubstr("at line 9"));
  EXPECT_THAT(notesOf("ds_write_b32 v1, v0\n.Lpoll:\nds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\nv_cmp_eq_u32 "
                      "vcc, 0, v3\ns_cbranch_vccnz .Lpoll"),
              HasSubstr("wait for each other through memory"));
}

TEST(Races, UseAGivenArgument) {
  const std::string code =
      concat(LoadArguments, "v_xor_b32 v2, s8, v1\nds_write_b32 v1, v0\nds_read_b32 v3, v2");
  check(exchange(code));
  check(exchange(code + " ; expect: data-race", "gfx942", "--workgroup-size=128 --arg 0=256"));
}

TEST(Races, ComeAfterOtherFindingsAndStayWhileTheRunIsRepeated) {
  std::string padding;
  for (unsigned i = 0; i < 400; ++i)
    padding += "s_nop 0\n";
  const std::string racy =
      exchange(concat("ds_write_b32 v1, v0\nds_read_b32 v3, v2\nv_not_b32 v4, v3\n", padding));
  SnapshotRef early;
  Request request{.file = std::make_shared<SourceFile>("/test.s", racy),
                  .onQuickResult = [&](SnapshotRef snapshot) { early = std::move(snapshot); }};
  request.previous = engine().analyse(request);
  EXPECT_THAT(findings(*early), ElementsAre("10 missing-wait"));
  EXPECT_THAT(findings(*request.previous), ElementsAre("9 data-race", "10 missing-wait"));
  request.file = std::make_shared<SourceFile>("/test.s", concat(".set unused, 1\n", racy));
  engine().analyse(request);
  EXPECT_THAT(findings(*early), ElementsAre("10 data-race", "11 missing-wait"));
}

TEST(Barriers, MayBeStaggeredOrLeftEarly) {
  const std::string_view isFirst = "v_readfirstlane_b32 s4, v0\ns_nop 4\ns_cmp_eq_u32 s4, 0\n";
  check(
      exchange(concat(isFirst, "s_cbranch_scc1 .La\ns_barrier ; expect: barrier-mismatch\n.La:\ns_barrier")));
  check(exchange(concat(
      isFirst,
      "s_cbranch_scc1 .La\ns_barrier\n.La:\ns_barrier\ns_barrier\ns_cbranch_scc0 .Lb\ns_barrier\n.Lb:")));
  check(exchange(concat(isFirst, "s_cbranch_scc1 .La\ns_barrier\ns_barrier\n.La:")));
}

TEST(Barriers, OfStaggeredWavesMayEndInSharedCode) {
  check(exchange("v_readfirstlane_b32 s4, v0\ns_nop 4\ns_cmp_eq_u32 s4, 0\ns_cbranch_scc0 "
                 ".Llate\ns_barrier\ns_barrier\ns_branch .Lend\n"
                 ".Llate:\ns_barrier\ns_barrier\ns_barrier\n.Lend:\ns_barrier"));
}

TEST(Barriers, PairSignalsWithWaits) {
  check(exchange("s_barrier_signal -1\ns_barrier_wait -1", "gfx1200"));
  check(exchange("s_barrier_wait -1 ; expect: barrier-mismatch", "gfx1200"));
  check(exchange("s_barrier_signal -1\ns_barrier_signal -1 ; expect: barrier-mismatch\ns_barrier_wait -1",
                 "gfx1200"));
}

TEST(LdsRange, IsAWarningOnceTheLaunchIsKnown) {
  const std::string store = "ds_write_b32 v1, v0 offset:2048";
  check(exchange(store + " ; expect: lds-out-of-range (information)"));
  check(exchange(store + " ; expect: lds-out-of-range", "gfx942", "--workgroup-size=128 --dynamic-lds=511"));
  // No launch can add as much.
  check(exchange("ds_write_b32 v1, v0 offset:65535 ; expect: lds-out-of-range"));
  const SnapshotRef snapshot = check(exchange(store, "gfx942", "--workgroup-size=128 --dynamic-lds=512"));
  EXPECT_EQ(workgroup::findingsOf(functionNamed(*snapshot, "k"))->neededLds, 2560U);
}

TEST(WorkgroupHover, ShowsLanesBytesAndOrder) {
  const SnapshotRef snapshot =
      check(exchange(concat("ds_write_b32 v1, v0\n", Barrier, "ds_read_b32 v3, v2\n", Barrier)));
  const Function& k = functionNamed(*snapshot, "k");
  EXPECT_THAT(laneFigures(k, 0, {vgpr(1), 1}, true), HasSubstr("`4 * id`"));
  EXPECT_THAT(workgroupFigures(k, 2), HasSubstr("wave 1: **bytes 256 to 511**"));
  EXPECT_THAT(workgroupFigures(k, 4), HasSubstr("orders line 8 before line 11"));
  EXPECT_THAT(workgroupFigures(k, 7), HasSubstr("orders nothing"));
}

TEST(LaneFormula, FitsDigitsOfTheId) {
  const auto formulaOf = [](auto valueOf) {
    std::vector<std::optional<std::uint32_t>> values(256);
    for (unsigned id = 0; id < values.size(); ++id)
      values[id] = valueOf(id);
    return laneFormula(values);
  };
  EXPECT_EQ(formulaOf([](unsigned id) { return 80 * (id >> 2) + 16 * (id & 3); }),
            "80 * (id >> 2) + 16 * (id & 3)");
  EXPECT_EQ(formulaOf([](unsigned id) { return id / 3 + 5; }), "(id / 3) + 5");
  EXPECT_EQ(formulaOf([](unsigned id) { return 1020 - 4 * id; }), "1020 - 4 * id");
  EXPECT_EQ(formulaOf([](unsigned id) { return id & 63; }), "id & 63");
  EXPECT_EQ(formulaOf([](unsigned id) { return id * id; }), "");
}

} // namespace
} // namespace wavelens::testing

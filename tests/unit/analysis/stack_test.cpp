#include "analysis/stack.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gtest/gtest.h>

namespace wavelens::testing {
namespace {

constexpr std::string_view Return = "s_setpc_b64 s[30:31]";
const std::string Leaf = function("leaf", concat("scratch_store_b32 off, v0, s32 offset:16\n", Return));

void checkFunctions(std::string_view text, std::string_view cpu = "gfx1100") {
  Options options = on(cpu, "amdgcn--amdpal");
  // The snippets leave out the saves that a whole function has.
  options.disabledChecks = {"return-address-clobbered", "callee-saved-clobbered"};
  check(text, options);
}

TEST(Frames, EndAtTheHighestAccess) {
  check(kernel("gfx942", R"( ; figure: k frameSize=1030 scratchSize=1030
    v_mov_b32 v1, 1000
    v_add_u32 v1, 20, v1
    scratch_store_short v1, v0, off offset:8
    s_movk_i32 s3, 512
    scratch_load_dwordx4 v[4:7], off, s3
    s_endpgm)",
               flatScratch(2048)));
}

TEST(Frames, CountS32InWavesWithBuffers) {
  const std::string code = function("f", concat("s_addk_i32 s32, 0x800\ns_addk_i32 s32, -0x800\n", Return));
  check(code + "; figure: f frameSize=32", on("gfx900"));
  check(code + "; figure: f frameSize=64", on("gfx1030"));
  check(code + "; figure: f frameSize=2048", on("gfx900", "amdgcn-amd-amdhsa", "+enable-flat-scratch"));
}

TEST(Frames, FollowTheStackPointerThroughCopiesAndShifts) {
  checkFunctions(function("f", concat(R"( ; figure: f frameSize=112
    s_mov_b32 s34, s32
    v_lshrrev_b32_e64 v1, 6, s34
    v_add_u32 v1, 100, v1
    buffer_store_dword v0, v1, s[0:3], 0 offen offset:8
  )",
                                      Return)),
                 "gfx900");
}

TEST(Frames, GrowByTheirRealignment) {
  checkFunctions(function("f", concat(R"( ; figure: f frameSize=128 padding=64
    s_mov_b32 s0, s33
    s_add_i32 s33, s32, 63
    s_and_not1_b32 s33, s33, 63
    s_addk_i32 s32, 128
    scratch_store_b128 off, v[0:3], s33
    s_addk_i32 s32, -128
    s_mov_b32 s33, s0
  )",
                                      Return)));
}

TEST(Frames, TakeStatedSizesButNeverLessThanIsProved) {
  checkFunctions(Leaf + ".set leaf.private_seg_size, 64 ; figure: leaf frameSize=64");
  checkFunctions(Leaf + ".set .Lleaf.private_seg_size, 48+max(8) ; figure: leaf frameSize=48");
  checkFunctions(Leaf + ".set leaf.private_seg_size, 8 ; figure: leaf frameSize=20");
}

TEST(Frames, LeaveOutgoingArgumentsToTheCall) {
  const auto caller = [](int offset, std::string_view figures) {
    return kernel("gfx1100",
                  concat("s_mov_b32 s32, 16\nscratch_store_b32 off, v0, s32 offset:", offset, '\n',
                         call("leaf"), "s_endpgm ; figure: k ", figures),
                  flatScratch(256)) +
           Leaf;
  };
  check(caller(4, "frameSize=16 backendStackSize=36"));
  const SnapshotRef larger = check(caller(60, "frameSize=16 backendStackSize=80"));
  EXPECT_EQ(describeDeepestPath(functionNamed(*larger, "k")), "k 16 + outgoing arguments 64 = 80");
}

TEST(Frames, LeaveOutTheSpaceForDynamicVgprs) {
  check(shader("gfx1201", "cs", R"( ; figure: main frameSize=8 unbounded=none
    s_getreg_b32 s33, hwreg(HW_REG_HW_ID2, 8, 2)
    s_cmp_lg_u32 0, s33
    s_cmovk_i32 s33, 0x1c0
    scratch_store_b32 off, v0, s33 offset:4
    s_endpgm)",
               "        .scratch_memory_size: 16\n        .backend_stack_size: 8\n"));
}

TEST(Frames, IgnoreS32AsATemporary) {
  check(kernel(
      "gfx900",
      "s_mov_b32 s32, 0x20000\ns_add_u32 s32, s32, s0\ns_endpgm ; figure: k frameSize=0 unbounded=none"));
}

TEST(Calls, AreFoundByValue) {
  const auto caller = [](std::string_view address) {
    checkFunctions(
        Leaf + function("f", concat(address,
                                    "\ns_setpc_b64 s[4:5] ; figure: f calls=tail:leaf backendStackSize=20")));
  };
  caller("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, leaf@rel32@lo+4\ns_addc_u32 s5, s5, leaf@rel32@hi+12");
  caller(
      "s_getpc_b64 s[6:7]\ns_add_u32 s6, s6, leaf@gotpcrel32@lo+4\ns_addc_u32 s7, s7, leaf@gotpcrel32@hi+12\n"
      "s_load_b64 s[4:5], s[6:7], 0\ns_waitcnt lgkmcnt(0)");
  caller("s_mov_b32 s9, leaf@abs32@lo\nv_writelane_b32 v40, s9, 3\ns_mov_b32 s9, 0\nv_readlane_b32 s4, v40, "
         "3\ns_mov_b32 s5, leaf@abs32@hi");
}

TEST(Calls, SurviveASpillOfTheirLanes) {
  checkFunctions(Leaf + function("f", R"( ; figure: f calls=tail:leaf
    s_mov_b32 s9, leaf@abs32@lo
    v_writelane_b32 v40, s9, 3
    scratch_store_b32 off, v40, s32
    v_mov_b32 v40, 0
    scratch_load_b32 v1, off, s32
    s_waitcnt vmcnt(0)
    v_readlane_b32 s4, v1, 3
    s_setpc_b64 s[4:5])"));
}

TEST(Calls, AreNotLongBranchesOrSubroutines) {
  check(kernel("gfx900", R"( ; figure: k calls=none unbounded=none vgprs=8
    s_getpc_b64 s[30:31]
  .Lhere:
    s_add_u32 s30, s30, (.Lfar-.Lhere)&4294967295
    s_addc_u32 s31, s31, (.Lfar-.Lhere)>>32
    s_setpc_b64 s[30:31]
  first:
    v_mov_b32 v7, 0
  second:
    s_setpc_b64 s[30:31]
  .Lfar:
    s_getpc_b64 s[8:9]
    s_add_i32 s10, first, 4
    s_add_u32 s8, s8, s10
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 .Lcall
    s_getpc_b64 s[8:9]
    s_add_u32 s8, s8, second+4
  .Lcall:
    s_swappc_b64 s[30:31], s[8:9]
    s_call_b64 s[30:31], second
    s_endpgm)"));
}

TEST(Calls, ToChainFunctionsAddNothing) {
  const SnapshotRef snapshot =
      check(shader("gfx1100", "cs",
                   "scratch_store_b32 off, v0, off\ns_mov_b32 s0, next@abs32@lo\ns_setpc_b64 s[0:1]",
                   "        .scratch_memory_size: 16\n        .backend_stack_size: 4\n") +
            function("next", "scratch_store_b32 off, v0, off offset:96\ns_endpgm") +
            "; figure: main calls=chain:next backendStackSize=4 scratchSize=16\n; figure: next kind=chain "
            "frameSize=100 scratchSize=null");
  EXPECT_EQ(stackOf(*deepestInPipeline(snapshot->analysis)).backendStackSize, 100U);
  EXPECT_EQ(scratchPerWave(functionNamed(*snapshot, "main")), 512U);
}

TEST(Stacks, SayWhyTheyAreLowerBounds) {
  checkFunctions(function("f", concat(call("f"), Return, " ; figure: f unbounded=recursion")));
  checkFunctions(function("f", concat(call("elsewhere"), Return, " ; figure: f unbounded=external-call")));
  checkFunctions(function(
      "f", concat("s_swappc_b64 s[30:31], s[4:5]\n", Return, " ; figure: f unbounded=indirect-call")));
  checkFunctions(function("f", concat("s_mov_b32 s33, s32\ns_add_i32 s32, s32, s4\ns_mov_b32 s32, s33\n",
                                      Return, " ; figure: f unbounded=dynamic-alloca")));
}

TEST(Stacks, NeverWrap) {
  const SnapshotRef snapshot = snapshotOf(
      Leaf + function("f", concat(call("leaf"), Return)) +
          ".set leaf.private_seg_size, 0x7fffffffffffffff\n.set f.private_seg_size, 0x7fffffffffffffff\n",
      on("gfx1100"));
  EXPECT_GE(stackOf(functionNamed(*snapshot, "f")).backendStackSize, std::uint64_t{1} << 56);
}

TEST(Stacks, AreReadForMesaAndOldKernels) {
  const std::string code = "s_mov_b32 s4, SCRATCH_RSRC_DWORD0\ns_mov_b32 s5, SCRATCH_RSRC_DWORD1\ns_mov_b32 "
                           "s6, -1\ns_mov_b32 s7, 0xe00000\n"
                           "s_add_u32 s4, s4, s1\ns_addc_u32 s5, s5, 0\nbuffer_store_dword v0, off, s[4:7], "
                           "0 offset:16\ns_endpgm\n";
  const Options mesa = on("gfx900", "amdgcn-mesa-mesa3d");
  const SnapshotRef pixel =
      check(".section .AMDGPU.config\n.long 0xB028, 0x40\n.long 0x286E8, 0x1000 ; expect: scratch-too-small" +
                function("ps", code) + "; figure: ps kind=shader frameSize=20 srsrc=4 waveOffset=1",
            mesa);
  EXPECT_TRUE(contains(fixed(*pixel, "scratch-too-small"), ".long 0x286E8, 0x2000"));
  check(".section .AMDGPU.config\n.long 0xB848, 0" +
            function("f", concat(Return, " ; figure: f kind=function")),
        mesa);
  check(function(
            "old",
            ".amd_kernel_code_t\nuser_sgpr_count = 1\nenable_sgpr_private_segment_wave_byte_offset = 1\n"
            "workitem_private_segment_byte_size = 16 ; expect: scratch-too-small\n.end_amd_kernel_code_t\n" +
                code),
        mesa);
}

TEST(Stacks, AreReadFromPalsRegisterForm) {
  check(".amdgcn_target \"amdgcn-unknown-amdpal--gfx1100\"" +
        function("_amdgpu_cs_main", "scratch_store_b32 off, v0, off offset:16\ns_endpgm") +
        ".amd_amdgpu_pal_metadata 0x2e12, 0, 0x2e13, 1, 0x1000004a, 0x10 ; expect: scratch-too-small");
}

} // namespace
} // namespace wavelens::testing

// Figures that are only bounds, and what is blamed for an occupancy.
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"
#include "workgroup/figures.h"

#include <gtest/gtest.h>

namespace wavelens::testing {
namespace {

using Limit = Occupancy::Limit;

constexpr std::string_view Return = "s_setpc_b64 s[30:31]\n";

TEST(Bounds, AnErrorInACalleeReachesItsCallers) {
  check(kernel("gfx942", "s_mov_b32 s32, 16\n" + call("f") + "s_endpgm", flatScratch(16)) +
        function("f", concat("v_mov_b33 v0, 0 ; expect: llvm\n", Return)) +
        "; figure: k backendStackSize=16 unbounded=unread-code");
}

TEST(Bounds, AnErrorJustBeforeAFunctionLosesNoCall) {
  check(kernel("gfx942", "s_mov_b32 s32, 16\n" + call("f") + "s_endpgm\n.frob ; expect: llvm",
               flatScratch(36)) +
        function("f", concat("scratch_store_dword off, v0, s32 offset:16\n", Return)) +
        "; figure: k backendStackSize=36 calls=call:f unbounded=none");
}

TEST(Bounds, ACalleeThatDoesNotVerifyLeavesNothingExact) {
  const SnapshotRef snapshot = check(R"(
define void @bad() {
  %a = add i32 %a, 1 ; expect: llvm
  ret void
}
define amdgpu_kernel void @k() { ; figure: k unbounded=unread-code
  call void @bad()
  ret void
})",
                                     on("gfx942"), "test.ll");
  EXPECT_TRUE(countsOf(functionNamed(*snapshot, "k")).isLowerBound);
  EXPECT_TRUE(occupancyOf(functionNamed(*snapshot, "k"))->isUpperBound);
}

TEST(Bounds, AnIndexedAccessProvesNoFrame) {
  check(kernel("gfx942",
               "scratch_store_dword v0, v0, off\ns_endpgm ; figure: k frameSize=0 unbounded=unknown-offset",
               flatScratch(64)));
}

Occupancy occupancyIn(const std::string& text, const Options& options = {},
                      std::string_view name = "test.s") {
  return *occupancyOf(functionNamed(*check(text, options, name), "k"));
}

Occupancy withLds(unsigned bytes) {
  return occupancyIn(concat("@lds = addrspace(3) global [", bytes, R"( x i8] poison
define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="256,256" {
  store volatile i8 1, ptr addrspace(3) @lds
  ret void
})"),
                     on("gfx942"), "test.ll");
}

TEST(OccupancyAdvice, DoesNotBlameVgprsThatLlcOnlyPadded) {
  EXPECT_EQ(withLds(32768).limit, Limit::Lds);
  EXPECT_EQ(occupancyIn("define amdgpu_kernel void @k() \"amdgpu-waves-per-eu\"=\"1,4\" "
                        "\"amdgpu-flat-work-group-size\"=\"64,64\" {\n ret void\n}",
                        on("gfx942"), "test.ll")
                .limit,
            Limit::Attribute);
}

TEST(OccupancyAdvice, CountsLdsInWholeBlocks) {
  EXPECT_EQ(withLds(21900).nextStep, "using 396 fewer bytes of LDS gives 3 waves");
  EXPECT_EQ(withLds(21800).nextStep, "LDS comes in blocks of 512 bytes, so the hardware runs only 2 waves; "
                                     "using 296 fewer bytes of LDS gives 3");
}

TEST(OccupancyAdvice, SaysWhetherRegistersAreUsedOrDeclared) {
  const auto adviceFor = [](int used, int declared) {
    return occupancyIn(kernel("gfx900", concat("v_mov_b32 v", used - 1, ", 0\ns_endpgm"),
                              concat(".amdhsa_next_free_vgpr ", declared)))
        .nextStep;
  };
  EXPECT_EQ(adviceFor(2, 68), "declaring 4 fewer VGPRs (it uses 2) gives 4 waves");
  EXPECT_EQ(adviceFor(68, 68), "using and declaring 4 fewer VGPRs gives 4 waves");
  EXPECT_EQ(adviceFor(65, 68), "using 1 fewer VGPR and declaring 4 fewer gives 4 waves");
}

TEST(OccupancyAdvice, KnowsTheGpusWhoseWavesAllHave96Sgprs) {
  const auto on = [](std::string_view cpu) {
    return occupancyIn(kernel(cpu, "s_endpgm", ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8"));
  };
  EXPECT_EQ(on("gfx803").waves, 10U);
  EXPECT_EQ(on("gfx802").waves, 8U);
  EXPECT_EQ(on("gfx802").limit, Limit::Sgprs);
  EXPECT_EQ(on("gfx802").nextStep, "");
}

} // namespace
} // namespace wavelens::testing

// Results on demand.
#include "analysis/liveness.h"
#include "unit/timing/snippets.h"
#include "workgroup/figures.h"

namespace wavelens::testing {
namespace {

TEST(Results, AreWorkedOutOnceAndOnlyForWhoeverStillWantsThem) {
  const SnapshotRef snapshot = check(inFunction("v_mov_b32 v1, v0"), on("gfx900"));
  const Function& function = snapshot->analysis.functions[0];
  {
    const Cancellation work;
    const CancellationScope scope(&work);
    work.cancel();
    EXPECT_THROW(livenessOf(function), Cancelled);
  }
  EXPECT_EQ(livenessOf(function).peak.vgprs, 1);
  EXPECT_EQ(&livenessOf(function), &livenessOf(function));
}

TEST(Results, GoByEachFunctionsOwnGpu) {
  const SnapshotRef snapshot = check(R"(target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @old() "target-cpu"="gfx900" { ret void }
define amdgpu_kernel void @new(i32 %i) "target-cpu"="gfx1100" {
  %a = alloca [50000 x i32], addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 1, ptr addrspace(5) %p
  ret void
})",
                                     {}, "test.ll");
  EXPECT_EQ(occupancyOf(functionNamed(*snapshot, "old"))->mostWaves, 10U);
  EXPECT_EQ(occupancyOf(functionNamed(*snapshot, "new"))->mostWaves, 16U);
}

TEST(Checks, AreNotTurnedOffByAComment) {
  constexpr std::string_view Head = R"(---
name: k
tracksRegLiveness: true
machineFunctionInfo:
  isEntryFunction: true
  argumentInfo:
    workItemIDX: { reg: '$vgpr0' }
body: |
  bb.0:
    liveins: $vgpr0
)";
  const auto findingsWith = [&](std::string_view line) {
    return findings(*snapshotOf(concat(Head, line, "\n    S_ENDPGM 0, implicit $vgpr1\n...\n"), on("gfx900"),
                                "test.mir"));
  };
  const std::string read = "    $vgpr1 = V_MOV_B32_e32 $vgpr7, implicit $exec";
  EXPECT_THAT(findingsWith(read + " ; KILL, IMPLICIT_DEF or undef"),
              ::testing::ContainerEq(findingsWith(read)));
  EXPECT_THAT(findingsWith(read), ::testing::Not(::testing::IsEmpty()));
}

} // namespace
} // namespace wavelens::testing

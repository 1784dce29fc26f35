#include "workgroup/lone_accesses.h"

#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gtest/gtest.h>

namespace wavelens::testing {
namespace {

/// The two pointers are in s[4:5] and s[6:7]. Each work-item has its own word at v1, and another wave's at
/// v2.
SnapshotRef checkWithTwoPointers(std::string_view code) {
  return check(

      kernel("gfx942",
             concat("s_load_dwordx4 s[4:7], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\n"
                    "s_waitcnt 0\n",
                    code, "\ns_endpgm"),
             ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 16") +
          R"(.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 70, .vgpr_count: 64, .max_flat_workgroup_size: 128,
     .args: [{.size: 8, .offset: 0, .value_kind: global_buffer}, {.size: 8, .offset: 8, .value_kind: global_buffer}]}
...
.end_amdgpu_metadata
)",
      {.disabledChecks = {"cannot-launch"}});
}

TEST(LoneAccesses, AreThoseBehindAPointerThatNothingStoresThrough) {
  const SnapshotRef snapshot = checkWithTwoPointers(R"(global_load_dword v3, v2, s[6:7]
global_store_dword v1, v0, s[4:5]
s_mov_b64 s[8:9], s[4:5]
global_load_dword v4, v2, s[8:9] ; expect: data-race)");
  const Function& k = snapshot->analysis.functions[0];
  EXPECT_TRUE(workgroup::isLoneAccess(k, 4));
  EXPECT_FALSE(workgroup::isLoneAccess(k, 5));
  EXPECT_FALSE(workgroup::isLoneAccess(k, 7));
}

TEST(LoneAccesses, AreNotThoseThatMayTakeEitherPointer) {
  checkWithTwoPointers(R"(s_cmp_eq_u32 s2, 0
s_cbranch_scc1 .Lpicked
s_mov_b64 s[6:7], s[4:5]
global_store_dword v1, v0, s[4:5]
global_load_dword v3, v2, s[6:7] ; expect: data-race
.Lpicked:)");
}

TEST(LoneAccesses, IncludeALoadBeforeACompareAndSwapButNotBeforeAnotherAtomic) {
  const std::string load = "global_load_dword v5, v2, s[4:5]\ns_waitcnt 0\nv_add_u32 v4, 1, v5\n";
  checkWithTwoPointers(load + "global_atomic_cmpswap v1, v[4:5], s[4:5]");
  checkWithTwoPointers(load + "global_atomic_add v1, v4, s[4:5] ; expect: data-race");
}

} // namespace
} // namespace wavelens::testing

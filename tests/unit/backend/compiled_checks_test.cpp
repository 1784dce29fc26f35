// The checks of assembly, on the lines of IR and MIR.
#include "unit/support/check.h"

#include <gtest/gtest.h>

namespace wavelens::testing {
namespace {

TEST(CompiledChecks, InlineAssemblyThatDestroysTheSrsrc) {
  check(R"(define amdgpu_kernel void @k() {
  %a = alloca i32, addrspace(5)
  call void asm sideeffect "s_mov_b32 s2, 0", ""() ; expect: srsrc-clobbered, asm-clobber
  store volatile i32 1, ptr addrspace(5) %a
  ret void
})",
        on("gfx900"), "test.ll");
}

TEST(CompiledChecks, AnAuthorsPrologueInMir) {
  check(R"(--- |
  define amdgpu_gs void @merged() { ret void }
...
---
name: merged
machineFunctionInfo:
  isEntryFunction: true
  scratchRSrcReg: '$sgpr8_sgpr9_sgpr10_sgpr11'
  argumentInfo:
    privateSegmentWaveByteOffset: { reg: '$sgpr5' }
frameInfo:
  stackSize: 8
body: |
  bb.0:
    $sgpr8_sgpr9 = S_GETPC_B64 ; expect: git-pointer-clobbered
    $sgpr8 = S_MOV_B32 $sgpr8
    $sgpr8_sgpr9_sgpr10_sgpr11 = S_LOAD_DWORDX4_IMM $sgpr8_sgpr9, 0, 0
    $sgpr8 = S_ADD_U32 $sgpr8, $sgpr5, implicit-def $scc
    $sgpr9 = S_ADDC_U32 $sgpr9, 0, implicit-def $scc, implicit $scc
    BUFFER_STORE_DWORD_OFFSET $vgpr0, $sgpr8_sgpr9_sgpr10_sgpr11, 0, 4, 0, 0, implicit $exec
    S_ENDPGM 0
)",
        on("gfx1010", "amdgcn--amdpal"), "test.mir");
}

TEST(CompiledChecks, WaitsAndHazardsInMirThatIsPastTheirPasses) {
  check(R"(# wavelens: --mcpu=gfx900 -start-after=post-RA-hazard-rec
---
name: f
body: |
  bb.0:
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    $vgpr3 = V_NOT_B32_e32 $vgpr2, implicit $exec ; expect: missing-wait
    $sgpr4 = V_READFIRSTLANE_B32 $vgpr3, implicit $exec
    $sgpr5 = V_READLANE_B32 $vgpr3, $sgpr4 ; expect: hazard
    S_ENDPGM 0
)",
        {}, "test.mir");
}

} // namespace
} // namespace wavelens::testing

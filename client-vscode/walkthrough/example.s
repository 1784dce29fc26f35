; A compute shader whose metadata covers its own frame and forgets the function that it calls.
; Hover over `main` to see where the stack goes.
.amdgcn_target "amdgcn-unknown-amdpal--gfx1100"
.text

.globl accumulate
.type accumulate,@function
accumulate:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  v_xor_b32 v0, 1, v0
  scratch_store_dword off, v0, s32 offset:16
  s_setpc_b64 s[30:31]

.globl main
.p2align 8
.type main,@function
main:
  s_mov_b32 s32, 16
  s_mov_b32 s0, accumulate@abs32@lo
  s_mov_b32 s1, accumulate@abs32@hi
  v_mov_b32 v0, 1
  scratch_store_dword off, v0, off offset:12
  s_swappc_b64 s[30:31], s[0:1]
  s_endpgm

.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .cs:
        .entry_point_symbol: main
        .backend_stack_size: 16
        .scratch_memory_size: 16
amdpal.version: [3, 0]
...
.end_amdgpu_pal_metadata

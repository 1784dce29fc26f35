; A merged geometry shader gets the GIT pointer in s8.
.amdgcn_target "amdgcn-unknown-amdpal--gfx1010"
.text

.type leaf,@function
leaf:
  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
  buffer_store_dword v0, off, s[0:3], s32 offset:16
  s_setpc_b64 s[30:31]

.globl entry
.p2align 8
.type entry,@function
entry:
  s_getpc_b64 s[8:9]
  s_mov_b32 s8, s8
  s_load_dwordx4 s[8:11], s[8:9], 0
  s_waitcnt lgkmcnt(0)
  s_add_u32 s8, s8, s5
  s_addc_u32 s9, s9, 0
  buffer_store_dword v0, off, s[8:11], 0 offset:12
  s_mov_b64 s[0:1], s[8:9]
  s_mov_b64 s[2:3], s[10:11]
  s_movk_i32 s32, 0x400
  s_mov_b32 s6, leaf@abs32@lo
  s_mov_b32 s7, leaf@abs32@hi
  s_swappc_b64 s[30:31], s[6:7]
  s_endpgm

.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .gs:
        .entry_point_symbol: entry
        .backend_stack_size: 36
        .scratch_memory_size: 48
        .wavefront_size: 64
amdpal.version: [3, 0]
...
.end_amdgpu_pal_metadata

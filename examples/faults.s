; A geometry shader with three faults that the assembler accepts. `wavelens check --unsafe-fixes` mends them.
.amdgcn_target "amdgcn-unknown-amdpal--gfx1030"

.text
.globl emit_vertex
.p2align 8
.type emit_vertex,@function
emit_vertex:
  s_getpc_b64 s[8:9]
  s_mov_b32 s8, s8
  s_load_dwordx4 s[8:11], s[8:9], 0
  s_waitcnt lgkmcnt(0)
  s_add_u32 s8, s8, s5
  s_addc_u32 s9, s9, 0
  buffer_store_dword v0, off, s[8:11], 0 offset:28
  buffer_load_dword v1, off, s[8:11], 0 offset:28
  v_add_f32 v1, v1, v1
  s_endpgm

.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .gs:
        .backend_stack_size: 0x20
        .entry_point_symbol: emit_vertex
        .scratch_memory_size: 0x10
        .wavefront_size: 0x40
amdpal.version: [3, 0]
...
.end_amdgpu_pal_metadata

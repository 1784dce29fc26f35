; G = A * transpose(A), for a matrix A of 64 rows of K halves. K is a multiple of 64.
; One workgroup of four waves; each wave computes 16 rows of G.
;
; The kernel is right, and slow on purpose. Follow the editor's hints, as docs/speed.md does.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.set PITCH, 128                         ; the bytes from one row of the tile to the next, in LDS

.text
.globl gram
.p2align 8
.type gram,@function
gram:
  s_load_dwordx2 s[4:5], s[0:1], 0      ; A
  s_load_dwordx2 s[8:9], s[0:1], 8      ; G
  s_load_dword s10, s[0:1], 16          ; K
  s_movk_i32 s11, PITCH
  v_lshrrev_b32 v5, 3, v0               ; eight lanes fetch one row of the tile
  v_and_b32 v6, 7, v0
  v_lshlrev_b32 v6, 4, v6
  v_mad_u32_u24 v2, v5, s11, v6         ; where they put it
  v_and_b32 v7, 15, v0
  v_and_b32 v8, 48, v0
  v_mad_u32_u24 v3, v7, s11, v8         ; a lane's part of the first 16 rows
  v_lshrrev_b32 v9, 6, v0
  v_lshl_add_u32 v7, v9, 4, v7
  v_mad_u32_u24 v4, v7, s11, v8         ; and of its wave's own rows
  v_lshl_add_u32 v0, v7, 8, v8          ; its place in G
  s_waitcnt lgkmcnt(0)
  s_and_b32 s5, s5, 0xffff
  s_lshl_b32 s6, s10, 7                 ; the last fetch passes the end of A, and gives zeros
  s_mov_b32 s7, 0x20000
  s_lshl_b32 s12, s10, 1
  v_mad_u32_u24 v1, v5, s12, v6
  v_lshl_add_u32 v5, s12, 5, v1
  buffer_load_dwordx4 v[8:11], v1, s[4:7], 0 offen
  buffer_load_dwordx4 v[12:15], v5, s[4:7], 0 offen
  .irp i,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    v_accvgpr_write_b32 a\i, 0
  .endr

.Lstep:
  v_add_u32 v1, 128, v1
  v_add_u32 v5, 128, v5
  s_waitcnt vmcnt(0)
  ds_write_b128 v2, v[8:11]
  ds_write_b128 v2, v[12:15] offset:32*PITCH
  buffer_load_dwordx4 v[8:11], v1, s[4:7], 0 offen
  buffer_load_dwordx4 v[12:15], v5, s[4:7], 0 offen
  s_waitcnt vmcnt(0) lgkmcnt(0)
  s_barrier
  ds_read_b128 v[16:19], v4
  ds_read_b128 v[20:23], v4 offset:64
  .irp j,0,1,2,3
    ds_read_b128 v[24+8*\j:27+8*\j], v3 offset:16*PITCH*\j
    ds_read_b128 v[28+8*\j:31+8*\j], v3 offset:16*PITCH*\j+64
  .endr
  .irp j,0,1,2,3
    s_waitcnt lgkmcnt(6-2*\j)
    .irp k,0,2,4,6
      v_mfma_f32_16x16x16_f16 a[4*\j:4*\j+3], v[24+8*\j+\k:25+8*\j+\k], v[16+\k:17+\k], a[4*\j:4*\j+3]
    .endr
  .endr
  s_sub_u32 s10, s10, 64
  s_cmp_lg_u32 s10, 0
  s_barrier
  s_cbranch_scc1 .Lstep

  s_nop 6
  .irp j,0,1,2,3
    global_store_dwordx4 v0, a[4*\j:4*\j+3], s[8:9] offset:64*\j
  .endr
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel gram
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 20
  .amdhsa_group_segment_fixed_size 64*PITCH
  .amdhsa_next_free_vgpr 72
  .amdhsa_next_free_sgpr 13
  .amdhsa_accum_offset 56
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: gram
    .symbol: gram.kd
    .kernarg_segment_size: 20
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 8192
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 19
    .vgpr_count: 72
    .agpr_count: 16
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - {.name: A, .size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global}
      - {.name: G, .size: 8, .offset: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: K, .size: 4, .offset: 16, .value_kind: by_value}
...
.end_amdgpu_metadata

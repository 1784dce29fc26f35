; out[i] = in[i] * factor, for `count` rows of 64. Nothing is wrong here.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.set s_in, 4
.set s_out, 6
.set s_factor, 8
.set s_count, 9
.set v_offset, 1
.set v_value, 2

.macro load_argument reg, offset
  s_load_dwordx2 s[\reg:\reg+1], s[0:1], \offset
.endm

.text
.globl scale
.p2align 8
.type scale,@function
scale:
  load_argument s_in, 0
  load_argument s_out, 8
  load_argument s_factor, 16
  v_lshlrev_b32 v[v_offset], 2, v0
  s_waitcnt lgkmcnt(0)
.Lrow:
  global_load_dword v[v_value], v[v_offset], s[s_in:s_in+1]
  s_sub_u32 s[s_count], s[s_count], 1
  s_waitcnt vmcnt(0)
  v_mul_f32 v[v_value], s[s_factor], v[v_value]
  global_store_dword v[v_offset], v[v_value], s[s_out:s_out+1]
  v_add_u32 v[v_offset], 256, v[v_offset]
  s_cmp_lg_u32 s[s_count], 0
  s_cbranch_scc1 .Lrow
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel scale
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 24
  .amdhsa_next_free_vgpr 3
  .amdhsa_next_free_sgpr 10
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: scale
    .symbol: scale.kd
    .args:
      - { .name: in, .type_name: 'float*', .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: out, .type_name: 'float*', .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: factor, .type_name: float, .offset: 16, .size: 4, .value_kind: by_value }
      - { .name: count, .type_name: uint, .offset: 20, .size: 4, .value_kind: by_value }
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 3
    .max_flat_workgroup_size: 64
...
.end_amdgpu_metadata

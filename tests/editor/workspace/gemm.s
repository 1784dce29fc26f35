; Few registers are live and many are allocated, and its LDS leaves room for one workgroup.
.globl gemm
.p2align 8
gemm:
  v_mov_b32 v1, 0
  v_accvgpr_write_b32 a119, v0
  ds_write2_b32 v1, v0, v0 offset1:1
  ds_write_b32 v1, a119
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel gemm
  .amdhsa_group_segment_fixed_size 65536
  .amdhsa_accum_offset 8
  .amdhsa_next_free_vgpr 128
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: gemm
    .symbol: gemm.kd
    .kernarg_segment_size: 0
    .kernarg_segment_align: 4
    .group_segment_fixed_size: 65536
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 128
    .max_flat_workgroup_size: 256
...
.end_amdgpu_metadata

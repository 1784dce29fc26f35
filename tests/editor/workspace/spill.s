; A 16-byte store at offset 120 ends at 136.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl spill
.p2align 8
.type spill,@function
spill:
  v_mov_b64 v[2:3], 0
  v_mov_b64 v[4:5], 0
  s_branch .Lstore
.Lstore:
  scratch_store_dwordx4 off, v[2:5], off offset:120
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel spill
  .amdhsa_enable_private_segment 1
  .amdhsa_private_segment_fixed_size 128
  .amdhsa_accum_offset 8
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

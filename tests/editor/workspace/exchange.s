.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.type exchange,@function
exchange:
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0 offset:16384
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v2, v1 offset:16384
  s_endpgm
.rodata
.amdhsa_kernel exchange
  .amdhsa_accum_offset 4
  .amdhsa_next_free_vgpr 3
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

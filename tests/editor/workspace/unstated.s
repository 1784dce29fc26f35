; Only the newer GPUs have this instruction, and the file names none.
  s_delay_alu instid0(VALU_DEP_1)
  s_endpgm

#include "registers.h"
# A comment, as are the next two.
/* one
   block */ .set acc, 4 // another
.macro .clear first:req, count=2
.Lagain\@: v_mov_b32 v[\first], 0
.endm
tile = acc * 0x10
main:
  .clear acc
  zero_tile 1.5
  s_add_u32 s0, s0, leaf@rel32@lo+4
  V_ADD_F32 v0, |v[acc+1]|, vcc_lo clamp ; upper case
  buffer_load_dwordx2 v[offset:offset+1], off, s[0:3], 0 offset:16 glc
  v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v2
1: s_waitcnt vmcnt(0)
  s_cbranch_scc1 1b
.ascii "never closed
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: 'never closed
    .symbol: main.kd ; a comment
    .args: [{ .size: \size, .is_const: true }]
.end_amdgpu_metadata
  s_endpgm
copy.co: file format elf64-amdgpu
0000000000001600 <copy>:
  s_nop 0 // 000000001600: BF800000

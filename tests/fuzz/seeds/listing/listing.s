
k.co:	file format elf64-amdgpu

Disassembly of section .text:

0000000000000100 <k>:
	s_cbranch_scc1 1 // 000000000100: BF850001 <k+0x8>
	v_mov_b32_e32 v1, 0x1234 // 000000000104: 7E0202FF 00001234
		...
0000000000000110 <L0>:
	s_endpgm // 000000000110: BF810000

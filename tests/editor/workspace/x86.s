  .text
  .globl main
main:
  xorl %eax, %eax
  ret

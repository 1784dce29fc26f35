; wavelens: --mcpu=gfx90a:xnack+ -I "a b" --defsym N=4 --disable hazard -O2 --triple amdgpu9.4--amdpal
// RUN: not llc -march=amdgcn -mattr=+xnack,cumode -run-pass a -amdgpu-x 1 \
// RUN:   -mcpu gfx941 <%s 2>&1 | opt -passes='a(b)'
/* .amd_amdgpu_isa "amdgcn----gfx900" */
.amdgcn_target "amdgcn-amd-amdhsa--gfx940:sramecc-"
amdhsa.target: amdgpu11.00
target triple = "x86_64"
attributes #0 = { "target-cpu"="gfx1100" }

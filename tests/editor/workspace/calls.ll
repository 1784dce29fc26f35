; wavelens: --triple=amdgcn-amd-amdhsa --mcpu=gfx1100
define void @"<img src=x>"() noinline {
  %slot = alloca [4 x i32], addrspace(5)
  store volatile i32 4660, ptr addrspace(5) %slot
  ret void
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out) {
  call void @"<img src=x>"()
  store volatile i32 22136, ptr addrspace(1) %out
  ret void
}

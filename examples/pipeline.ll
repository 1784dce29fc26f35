; A PAL compute shader that calls two functions and then chains to a third.
; wavelens: --triple=amdgcn--amdpal --mcpu=gfx1100

define amdgpu_gfx float @sample(i32 %index) noinline norecurse {
  %texels = alloca [16 x float], addrspace(5)
  %texel = getelementptr float, ptr addrspace(5) %texels, i32 %index
  store volatile float 1.0, ptr addrspace(5) %texel
  %value = load volatile float, ptr addrspace(5) %texels
  ret float %value
}

define amdgpu_gfx float @shade(i32 %index) noinline norecurse {
  %lights = alloca [4 x float], addrspace(5)
  %colour = call amdgpu_gfx float @sample(i32 %index)
  store volatile float %colour, ptr addrspace(5) %lights
  ret float %colour
}

; A chain callee reuses its caller's frame, so it is no part of @main's stack.
define amdgpu_cs_chain void @resume(float %colour) {
  %state = alloca [8 x float], addrspace(5)
  store volatile float %colour, ptr addrspace(5) %state
  ret void
}

define amdgpu_cs void @main(i32 %index) {
  %ray = alloca [3 x float], addrspace(5)
  store volatile float 0.0, ptr addrspace(5) %ray
  %colour = call amdgpu_gfx float @shade(i32 %index)
  call void (ptr, i32, {}, float, i32, ...) @llvm.amdgcn.cs.chain(ptr @resume, i32 -1, {} inreg poison, float %colour, i32 0)
  unreachable
}

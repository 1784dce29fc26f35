target triple = "amdgcn-amd-amdhsa" ; a comment
@text = private addrspace(4) constant [3 x i8] c"a;\00"
define amdgpu_kernel void @"odd name"(ptr %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !range !0
  %add = fadd fast float -1.5e+00, poison
  br label %entry
}
attributes #0 = { nounwind "target-cpu"="gfx942" }

; Loops that use what the trip before loaded. llc makes input of them for planted_timing_faults.py, because few of
; LLVM's own tests wait across a back edge.

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.sched.barrier(i32)

define amdgpu_kernel void @global_one(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum0 = phi float [ zeroinitializer, %entry ], [ %sum1, %loop ]
  %old0 = phi float [ zeroinitializer, %entry ], [ %new0, %loop ]
  %index = add i32 %i, %lane
  %sum1 = fadd float %sum0, %old0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %at0 = getelementptr [5 x float], ptr addrspace(1) %in, i32 %index
  %new0 = load float, ptr addrspace(1) %at0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store float %sum1, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @global_two(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum0 = phi <2 x float> [ zeroinitializer, %entry ], [ %sum2, %loop ]
  %old0 = phi <2 x float> [ zeroinitializer, %entry ], [ %new0, %loop ]
  %old1 = phi <2 x float> [ zeroinitializer, %entry ], [ %new1, %loop ]
  %index = add i32 %i, %lane
  %sum1 = fadd <2 x float> %sum0, %old0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %at0 = getelementptr [5 x <2 x float>], ptr addrspace(1) %in, i32 %index
  %new0 = load <2 x float>, ptr addrspace(1) %at0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %sum2 = fadd <2 x float> %sum1, %old1
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %at1 = getelementptr [6 x <2 x float>], ptr addrspace(1) %in, i32 %index
  %new1 = load <2 x float>, ptr addrspace(1) %at1
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store <2 x float> %sum2, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @lds_one(ptr addrspace(3) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum0 = phi float [ zeroinitializer, %entry ], [ %sum1, %loop ]
  %old0 = phi float [ zeroinitializer, %entry ], [ %new0, %loop ]
  %index = add i32 %i, %lane
  %sum1 = fadd float %sum0, %old0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %at0 = getelementptr [5 x float], ptr addrspace(3) %in, i32 %index
  %new0 = load float, ptr addrspace(3) %at0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store float %sum1, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @lds_two(ptr addrspace(3) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum0 = phi <2 x float> [ zeroinitializer, %entry ], [ %sum2, %loop ]
  %old0 = phi <2 x float> [ zeroinitializer, %entry ], [ %new0, %loop ]
  %old1 = phi <2 x float> [ zeroinitializer, %entry ], [ %new1, %loop ]
  %index = add i32 %i, %lane
  %sum1 = fadd <2 x float> %sum0, %old0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %at0 = getelementptr [5 x <2 x float>], ptr addrspace(3) %in, i32 %index
  %new0 = load <2 x float>, ptr addrspace(3) %at0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %sum2 = fadd <2 x float> %sum1, %old1
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %at1 = getelementptr [6 x <2 x float>], ptr addrspace(3) %in, i32 %index
  %new1 = load <2 x float>, ptr addrspace(3) %at1
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store <2 x float> %sum2, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @scalar_one(ptr addrspace(4) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = add i32 0, 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum0 = phi float [ zeroinitializer, %entry ], [ %sum1, %loop ]
  %old0 = phi float [ zeroinitializer, %entry ], [ %new0, %loop ]
  %index = add i32 %i, %lane
  %sum1 = fadd float %sum0, %old0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %at0 = getelementptr [5 x float], ptr addrspace(4) %in, i32 %index
  %new0 = load float, ptr addrspace(4) %at0
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store float %sum1, ptr addrspace(1) %out
  ret void
}

; PASS: promote-alloca
; TARGET: gfx90a
; UNCHANGED
; CHECK-NOT: llvm.amdgcn.workitem.id
; CHECK: define {{.*}}@local_argument(
; CHECK-NOT: llvm.amdgcn.workitem.id
; CHECK: define {{.*}}@dynamic_lds(
; CHECK-NOT: llvm.amdgcn.workitem.id
; CHECK: define {{.*}}@recursive(
; CHECK-NOT: llvm.amdgcn.workitem.id
;
; A local pointer argument or dynamic LDS may claim all of LDS, and a recursive function
; needs one copy for each activation.

target triple = "amdgcn-amd-amdhsa"

@spill = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @local_argument(ptr addrspace(1) %out, i32 %i, i32 %j, ptr addrspace(3) %shared) #0 {
  %buf = alloca [100 x i32], align 4, addrspace(5)
  store i32 %i, ptr addrspace(3) %shared
  %w = getelementptr inbounds [100 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [100 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @dynamic_lds(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %buf = alloca [100 x i32], align 4, addrspace(5)
  store i32 %i, ptr addrspace(3) @spill
  %w = getelementptr inbounds [100 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [100 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define void @recursive(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %buf = alloca [100 x i32], align 4, addrspace(5)
  %stop = icmp eq i32 %i, 0
  br i1 %stop, label %work, label %deeper
deeper:
  %k = sub i32 %i, 1
  call void @recursive(ptr addrspace(1) %out, i32 %k, i32 %j)
  br label %work
work:
  %w = getelementptr inbounds [100 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [100 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" }

; PASS: promote-alloca
; TARGET: gfx90a
; LLC
; CHECK: @required.a = internal unnamed_addr addrspace(3) global [100 x [24 x i32]] poison, align 4
; CHECK: @bounded.a = internal unnamed_addr addrspace(3) global [100 x [128 x i32]] poison, align 4
; CHECK: @unbounded.a = internal unnamed_addr addrspace(3) global [10 x [1024 x i32]] poison, align 4
;
; The number of slices is the required size, or else the largest allowed, or else 1024.

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define {{.*}}@required(
; CHECK-SAME: #[[REQUIRED:[0-9]+]]
; CHECK-NEXT: [[Y:%.*]] = call range(i32 0, 3) i32 @llvm.amdgcn.workitem.id.y()
; CHECK-NEXT: [[X:%.*]] = call range(i32 0, 8) i32 @llvm.amdgcn.workitem.id.x()
; CHECK-NEXT: [[ROW:%.*]] = mul i32 [[Y]], 8
; CHECK-NEXT: [[LANE:%.*]] = add i32 [[ROW]], [[X]]
; CHECK-NEXT: [[BYTES:%.*]] = mul i32 [[LANE]], 4
; CHECK-NEXT: getelementptr i8, ptr addrspace(3) @required.a, i32 [[BYTES]]
; CHECK-NEXT: mul i32 %i, 96
define amdgpu_kernel void @required(ptr addrspace(1) %out, i32 %i, i32 %j) #0 !reqd_work_group_size !{i32 8, i32 3, i32 1} {
  %a = alloca [100 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@bounded(
; CHECK-SAME: #[[BOUNDED:[0-9]+]]
; CHECK: call range(i32 0, 128) i32 @llvm.amdgcn.workitem.id.z()
; CHECK: call noalias nonnull dereferenceable(64) ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
; CHECK: load i16, {{.*}} !range ![[SIZES:[0-9]+]], !invariant.load
define amdgpu_kernel void @bounded(ptr addrspace(1) %out, i32 %i, i32 %j) #0 "amdgpu-flat-work-group-size"="1,128" {
  %a = alloca [100 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@unbounded(
; CHECK-NOT: alloca
; CHECK: ret void
define amdgpu_kernel void @unbounded(ptr addrspace(1) %out, i32 %i, i32 %j) #0 "amdgpu-promote-alloca-to-vector-max-regs"="0" {
  %a = alloca [10 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK: #[[REQUIRED]] = { "amdgpu-no-dispatch-ptr" "amdgpu-no-workitem-id-z" "amdgpu-waves-per-eu"="1,1" }
; CHECK: #[[BOUNDED]] = { "amdgpu-flat-work-group-size"="1,128" "amdgpu-waves-per-eu"="1,1" }
; CHECK: ![[SIZES]] = !{i16 1, i16 129}
attributes #0 = { memory(argmem: write) "amdgpu-waves-per-eu"="1,1" "amdgpu-no-dispatch-ptr"
  "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" }

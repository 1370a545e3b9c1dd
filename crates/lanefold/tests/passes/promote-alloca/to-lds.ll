; PASS: promote-alloca
; TARGET: gfx90a
; CHECK-NOT: {{= alloca |"amdgpu-no-workitem-id-x"}}
; CHECK: define {{.*}}@roomy(
; CHECK-NOT: {{= alloca |"amdgpu-no-workitem-id-x"}}
; CHECK: call {{.*}}@llvm.amdgcn.workitem.id.x()
; CHECK-NOT: {{= alloca |"amdgpu-no-workitem-id-x"}}
;
; 400 bytes for each of 64 work-items fit beside a 16 KiB variable, however often that
; variable is used. The promise not to read the work-item id must be withdrawn.

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [4096 x i32] poison, align 16

define amdgpu_kernel void @roomy(ptr addrspace(1) %out, i32 %i, i32 %j) #0 !reqd_work_group_size !0 {
  %buf = alloca [100 x i32], align 4, addrspace(5)
  %t0 = atomicrmw add ptr addrspace(3) @tile, i32 1 monotonic
  %t1 = atomicrmw add ptr addrspace(3) @tile, i32 2 monotonic
  %t2 = atomicrmw add ptr addrspace(3) @tile, i32 3 monotonic
  %t3 = atomicrmw add ptr addrspace(3) @tile, i32 4 monotonic
  %t4 = atomicrmw add ptr addrspace(3) @tile, i32 5 monotonic
  %w = getelementptr inbounds [100 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [100 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-workitem-id-x" "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" }

!0 = !{i32 64, i32 1, i32 1}

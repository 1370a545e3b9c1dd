; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK-NOT: {{^@(flags|queue|stage) = }}
; CHECK: define {{.*}}@light({{.*}} #[[K0:[0-9]+]]
; CHECK: define {{.*}}@medium({{.*}} #[[K1:[0-9]+]]
; CHECK: define {{.*}}@heavy({{.*}} #[[K2:[0-9]+]]
; CHECK: define {{.*}}@staging({{.*}} #[[K3:[0-9]+]]
; CHECK-DAG: attributes #[[K0]] = {{.*}}"amdgpu-lds-size"="16"
; CHECK-DAG: attributes #[[K1]] = {{.*}}"amdgpu-lds-size"="272"
; CHECK-DAG: attributes #[[K2]] = {{.*}}"amdgpu-lds-size"="4368"
; CHECK-DAG: attributes #[[K3]] = {{.*}}"amdgpu-lds-size"="4096"
;
; Helpers shared between kernels must not make any kernel pay for what it cannot reach.

target triple = "amdgcn-amd-amdhsa"

@flags = internal addrspace(3) global [4 x i32] poison, align 16
@queue = internal addrspace(3) global [64 x i32] poison, align 16
@stage = internal addrspace(3) global [1024 x i32] poison, align 16

define internal void @mark(i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @flags, i32 %i
  store i32 %i, ptr addrspace(3) %p
  ret void
}

define internal void @push(i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @queue, i32 %i
  store i32 %i, ptr addrspace(3) %p
  ret void
}

define internal void @fill(i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @stage, i32 %i
  store i32 %i, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @light(i32 %i) {
  call void @mark(i32 %i)
  ret void
}

define amdgpu_kernel void @medium(i32 %i) {
  call void @mark(i32 %i)
  call void @push(i32 %i)
  ret void
}

define amdgpu_kernel void @heavy(i32 %i) {
  call void @mark(i32 %i)
  call void @push(i32 %i)
  call void @fill(i32 %i)
  ret void
}

define amdgpu_kernel void @staging(i32 %i) {
  call void @fill(i32 %i)
  ret void
}

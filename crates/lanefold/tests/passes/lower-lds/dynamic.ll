; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK-NOT: "amdgpu-no-lds-kernel-id"
; CHECK: define {{.*}}@small_frame({{.*}} #[[K0:[0-9]+]]
; CHECK-NOT: "amdgpu-no-lds-kernel-id"
; CHECK: define {{.*}}@large_frame({{.*}} #[[K1:[0-9]+]]
; CHECK-NOT: "amdgpu-no-lds-kernel-id"
; CHECK-DAG: attributes #[[K0]] = {{.*}}"amdgpu-lds-size"="64,64"
; CHECK-DAG: attributes #[[K1]] = {{.*}}"amdgpu-lds-size"="192,192"
; CHECK-NOT: "amdgpu-no-lds-kernel-id"
;
; Dynamic LDS used by a helper starts after the static frame of each kernel, at its own
; alignment. The stale promise about the kernel id is withdrawn wherever the id is read.

target triple = "amdgcn-amd-amdhsa"

@head = internal addrspace(3) global [4 x i32] poison, align 16
@wide_head = internal addrspace(3) global [36 x i32] poison, align 16
@tail = external addrspace(3) global [0 x i32], align 64

define internal void @append(i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @tail, i32 %i
  store i32 %i, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @small_frame(i32 %i) "amdgpu-no-lds-kernel-id" {
  store i32 %i, ptr addrspace(3) @head
  call void @append(i32 %i)
  ret void
}

define amdgpu_kernel void @large_frame(i32 %i) "amdgpu-no-lds-kernel-id" {
  store i32 %i, ptr addrspace(3) @wide_head
  call void @append(i32 %i)
  ret void
}

; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK-NOT: {{^@(rows|cols|sums) = }}
; CHECK: define {{.*}}@by_row({{.*}} #[[K0:[0-9]+]]
; CHECK: define {{.*}}@by_col({{.*}} #[[K1:[0-9]+]]
; CHECK-DAG: attributes #[[K0]] = {{.*}}"amdgpu-lds-size"="80"
; CHECK-DAG: attributes #[[K1]] = {{.*}}"amdgpu-lds-size"="144"
;
; Each kernel pays once for each variable it uses, and for no other.

target triple = "amdgcn-amd-amdhsa"

@rows = internal addrspace(3) global [16 x i32] poison, align 16
@cols = internal addrspace(3) global [32 x i32] poison, align 16
@sums = internal addrspace(3) global [4 x i32] undef, align 16

define amdgpu_kernel void @by_row(i32 %x) {
  store i32 %x, ptr addrspace(3) @rows
  %v = load i32, ptr addrspace(3) @rows
  store i32 %v, ptr addrspace(3) @sums
  ret void
}

define amdgpu_kernel void @by_col(i32 %x) {
  store i32 %x, ptr addrspace(3) @cols
  store i32 %x, ptr addrspace(3) @sums
  ret void
}

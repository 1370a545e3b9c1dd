; PASS: lower-lds
; TARGET: gfx90a
; UNCHANGED
; CHECK-NOT: "amdgpu-lds-size"
; CHECK-DAG: @preset = {{.*}}addrspace(3) global i32 5
; CHECK-DAG: @frozen = {{.*}}addrspace(3) constant i32 undef
; CHECK-DAG: @ordinary = {{.*}}addrspace(1) global i32 undef
; CHECK-NOT: "amdgpu-lds-size"
; CHECK: load i32, ptr addrspace(3) @preset
; CHECK-NOT: "amdgpu-lds-size"
; CHECK: load i32, ptr addrspace(3) @frozen
; CHECK-NOT: "amdgpu-lds-size"
;
; Initialised and constant LDS variables, and other address spaces, are left alone.

target triple = "amdgcn-amd-amdhsa"

@preset = internal addrspace(3) global i32 5, align 4
@frozen = internal addrspace(3) constant i32 undef, align 4
@ordinary = addrspace(1) global i32 undef, align 4

define internal void @combine(i32 %i) {
  %a = load i32, ptr addrspace(3) @preset
  %b = load i32, ptr addrspace(3) @frozen
  %c = add i32 %a, %b
  store i32 %c, ptr addrspace(1) @ordinary
  ret void
}

define amdgpu_kernel void @run(i32 %i) {
  call void @combine(i32 %i)
  ret void
}

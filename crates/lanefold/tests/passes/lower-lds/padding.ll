; PASS: lower-lds
; TARGET: gfx1100
; LLC
; CHECK-NOT: module.lds
; CHECK: @llvm.amdgcn.kernel.wide.lds = {{.*}} <{ [16 x i8], i8 }> poison, align 16
; CHECK: @llvm.amdgcn.kernel.ragged.lds = {{.*}} <{ i32, i16, i8, [1 x i8], i64, i32 }> poison, align 16
; CHECK-DAG: "amdgpu-lds-size"="17"
; CHECK-DAG: "amdgpu-lds-size"="20"
;
; At address 0, the shared byte would cost @wide 15 more, so it is looked up. Small variables fill
; the gaps that over-aligned ones leave, and alignment is raised where that is free.

target triple = "amdgcn-amd-amdhsa"

@byte = addrspace(3) global i8 poison
@bytes = addrspace(3) global [16 x i8] poison, align 16
@first = addrspace(3) global i32 poison, align 16
@second = addrspace(3) global i32 poison, align 16
@long = addrspace(3) global i64 poison
@short = addrspace(3) global i16 poison, align 1

define void @shared() {
  store i8 1, ptr addrspace(3) @byte
  ret void
}

define amdgpu_kernel void @wide() {
  call void @shared()
  store i8 1, ptr addrspace(3) @bytes
  ret void
}

define amdgpu_kernel void @ragged() {
  call void @shared()
  store i32 1, ptr addrspace(3) @first
  store i32 1, ptr addrspace(3) @second
  store i64 1, ptr addrspace(3) @long
  store i16 1, ptr addrspace(3) @short
  ret void
}

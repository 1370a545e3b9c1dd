; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK: @old = addrspace(3) global [3 x i32] poison, !absolute_symbol
; CHECK: @llvm.amdgcn.kernel.k.lds = {{.*}} <{ i32 }> poison, align 4, !absolute_symbol ![[AT:[0-9]+]]
; CHECK: ![[AT]] = !{i32 12, i32 13}
; ASM: .amdhsa_group_segment_fixed_size 16
;
; A placed variable stays, and new ones keep clear of it.

target triple = "amdgcn-amd-amdhsa"

@old = addrspace(3) global [3 x i32] poison, !absolute_symbol !{i32 0, i32 1}
@new = addrspace(3) global i32 poison

define amdgpu_kernel void @k() "amdgpu-lds-size"="12" {
  store i32 1, ptr addrspace(3) @old
  store i32 2, ptr addrspace(3) @new
  ret void
}

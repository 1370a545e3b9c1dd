; PASS: lower-lds
; TARGET: gfx90a
; EXIT: 1
; STDERR: cannot add to the local memory of function 'k'

target triple = "amdgcn-amd-amdhsa"

@llvm.amdgcn.k.dynlds = external addrspace(3) global [0 x i8], !absolute_symbol !{i32 0, i32 1}
@new = addrspace(3) global i32 poison

define amdgpu_kernel void @k() {
  store i32 1, ptr addrspace(3) @llvm.amdgcn.k.dynlds
  store i32 2, ptr addrspace(3) @new
  ret void
}

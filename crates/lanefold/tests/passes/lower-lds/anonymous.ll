; PASS: lower-lds
; EXIT: 1
; STDERR: anonymous kernels cannot use LDS variables

target triple = "amdgcn-amd-amdhsa"

@v = addrspace(3) global i32 poison

define amdgpu_kernel void @0() {
  store i32 1, ptr addrspace(3) @v
  ret void
}

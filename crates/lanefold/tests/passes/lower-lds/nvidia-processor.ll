; PASS: lower-lds
; TARGET: sm_90
; EXIT: 1
; STDERR: 'sm_90' is an NVIDIA processor, and the module is for 'amdgcn-amd-amdhsa'

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @k(i32 %i) {
  store i32 %i, ptr addrspace(3) @tile
  ret void
}

; PASS: lower-lds
; TARGET: redwood
; EXIT: 1
; STDERR: local memory (32772) exceeds limit (32768) in function 'k'

target triple = "r600--"

@tile = addrspace(3) global [8193 x i32] poison

define amdgpu_kernel void @k() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

; PASS: lower-lds
; UNCHANGED
; REMARKS
; STDERR: shared memory is left for ptxas to lay out

target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [64 x i32] poison

define spir_kernel void @k(i32 %i) {
  store i32 %i, ptr addrspace(3) @tile
  ret void
}

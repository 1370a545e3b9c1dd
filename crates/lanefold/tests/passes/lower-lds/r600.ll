; PASS: lower-lds
; TARGET: redwood
; LLC
; CHECK: @llvm.amdgcn.kernel.k.lds = {{.*}} <{ [8191 x i32], i32 }>
; CHECK: "amdgpu-lds-size"="32768"
; ASM: .long 166120
; ASM-NEXT: .long 8192
;
; The back end writes the frame's size in words to register 166120, SQ_LDS_ALLOC.

target triple = "r600--"

@tile = addrspace(3) global [8191 x i32] poison
@flag = addrspace(3) global i32 poison

define amdgpu_kernel void @k(i32 %i) {
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 1, ptr addrspace(3) %p
  store i32 2, ptr addrspace(3) @flag
  ret void
}

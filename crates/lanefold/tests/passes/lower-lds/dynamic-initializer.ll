; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK: @holder = addrspace(1) global ptr addrspace(3) inttoptr (i32 24 to ptr addrspace(3))
; ASM-COUNT-2: .amdhsa_group_segment_fixed_size 24
;
; Dynamic memory that data names starts at one address in the kernels that use the data.

target triple = "amdgcn-amd-amdhsa"

@fixed = addrspace(3) global [5 x i32] poison
@tail = external addrspace(3) global [0 x i64]
@holder = addrspace(1) global ptr addrspace(3) @tail

define amdgpu_kernel void @small() {
  load volatile ptr addrspace(3), ptr addrspace(1) @holder
  ret void
}

define amdgpu_kernel void @large() {
  store i32 1, ptr addrspace(3) @fixed
  load volatile ptr addrspace(3), ptr addrspace(1) @holder
  ret void
}

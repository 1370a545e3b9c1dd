; PASS: lower-lds
; TARGET: gfx90a
; STDERR: warning: the initialiser of 'flat' casts an LDS address
; CHECK: @flat = addrspace(1) global ptr addrspacecast (ptr addrspace(3) @llvm.amdgcn.kernel.k.lds to ptr)
; CHECK: "amdgpu-lds-size"="4"

target triple = "amdgcn-amd-amdhsa"

@v = addrspace(3) global i32 poison
@flat = addrspace(1) global ptr addrspacecast (ptr addrspace(3) @v to ptr)

define amdgpu_kernel void @k() {
  load volatile ptr, ptr addrspace(1) @flat
  ret void
}

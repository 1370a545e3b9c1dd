; PASS: select-accelerator-code
; CHECK-NOT: comdat
; CHECK: @defined = extern_weak addrspace(1) externally_initialized global [2 x i32]{{$}}
; CHECK: @declared = extern_weak addrspace(1) externally_initialized global i32{{$}}
; CHECK: @unused = extern_weak addrspace(1) externally_initialized global i32{{$}}
; CHECK: @hook = extern_weak addrspace(1) externally_initialized global ptr
; CHECK: @fixed = addrspace(1) constant i32 2
; CHECK: @own = internal addrspace(1) global i32 3
; CHECK: @inline = linkonce_odr addrspace(1) global i32 4
; CHECK: @elsewhere = addrspace(4) global i32 5
; CHECK-NOT: alias
; CHECK: define void @callback(
; CHECK: store i32 1, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @defined, i64 4)
;
; Writable external variables become the host's, and their aliases are resolved first. What a
; dropped initialiser referenced stays live, in a second run too.

target triple = "amdgcn-amd-amdhsa"

$defined = comdat any

@defined = addrspace(1) global [2 x i32] [i32 1, i32 2], comdat
@declared = external addrspace(1) global i32
@unused = addrspace(1) global i32 1
@hook = addrspace(1) global ptr @callback
@fixed = addrspace(1) constant i32 2
@own = internal addrspace(1) global i32 3
@inline = linkonce_odr addrspace(1) global i32 4
@elsewhere = addrspace(4) global i32 5
@llvm.used = appending global [1 x ptr addrspace(1)] [ptr addrspace(1) @second], section "llvm.metadata"

@second = alias i32, getelementptr (i8, ptr addrspace(1) @defined, i64 4)
@second_again = alias i32, ptr addrspace(1) @second

define void @callback() {
  ret void
}

define amdgpu_kernel void @kernel() {
  store i32 1, ptr addrspace(1) @second_again
  store ptr addrspace(1) @declared, ptr addrspace(1) @hook
  ret void
}

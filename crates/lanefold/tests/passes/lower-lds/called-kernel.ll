; PASS: lower-lds
; CHECK: @llvm.amdgcn.module.lds = {{.*}} <{ i32 }> poison, align 4, !absolute_symbol ![[AT:[0-9]+]]
; CHECK: @inner() #[[SET:[0-9]+]]
; CHECK: store i32 1, ptr addrspace(3) @llvm.amdgcn.module.lds
; CHECK: @outer() #[[SET]]
; CHECK: ![[AT]] = !{i64 0, i64 1}
;
; A kernel that another calls is a shared function too. With no target, pointers have 64 bits.

@v = addrspace(3) global i32 poison

define spir_kernel void @inner() {
  store i32 1, ptr addrspace(3) @v
  ret void
}

define spir_kernel void @outer() {
  call void @inner()
  ret void
}

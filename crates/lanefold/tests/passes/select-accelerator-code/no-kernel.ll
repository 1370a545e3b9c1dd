; PASS: select-accelerator-code
; TARGET: gfx90a
; CHECK-NOT: {{^(define |declare |@)}}
;
; A module without kernels is emptied.

target triple = "amdgcn-amd-amdhsa"

@visits = addrspace(1) global i32 0
@hook = addrspace(1) global ptr @visit
@llvm.compiler.used = appending global [1 x ptr] [ptr @visit], section "llvm.metadata"
@visit_again = alias void (), ptr @visit

declare void @flush()

define void @visit() {
  %old = atomicrmw add ptr addrspace(1) @visits, i32 1 monotonic
  call void @flush()
  ret void
}

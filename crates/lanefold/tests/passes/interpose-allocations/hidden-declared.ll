; PASS: interpose-allocations
; CHECK-NOT: {{hidden|llvm.used}}
; CHECK: call ptr @__libc_memalign(i64 8, i64 16)
; CHECK: declare noalias ptr @__libc_memalign(i64 noundef, i64) #[[SET:[0-9]+]]
; CHECK: attributes #[[SET]] = { nounwind }
;
; The real function is declared like the hidden one, which leaves the used list.

@llvm.used = appending global [1 x ptr] [ptr @__hipstdpar_hidden_memalign], section "llvm.metadata"

declare noalias ptr @__hipstdpar_hidden_memalign(i64 noundef, i64) nounwind

define ptr @helper() {
  %p = call ptr @__hipstdpar_hidden_memalign(i64 8, i64 16)
  ret ptr %p
}

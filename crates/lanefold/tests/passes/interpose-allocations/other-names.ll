; PASS: interpose-allocations
; UNCHANGED
; DIAG:      warning: free cannot be interposed, missing: __hipstdpar_free.
; DIAG-NEXT: warning: _Znwm cannot be interposed, missing: __hipstdpar_operator_new.
; DIAG-NOT:  warning
;
; Only functions of exactly the listed names count, on either side. Each gets one warning, in the
; module's order.

@malloc = global i32 0
@__hipstdpar_free = global i32 0

declare void @free(ptr)
declare ptr @_Znwm(i64)
declare ptr @valloc(i64)
declare ptr @_Znwj(i32)
declare void @_ZdlPvRKSt9nothrow_t(ptr, ptr)
declare ptr @__hipstdpar_malloc(i64)

define void @user() {
  call void @free(ptr @malloc)
  call void @free(ptr null)
  call ptr @valloc(i64 1)
  call ptr @_Znwj(i32 1)
  call void @_ZdlPvRKSt9nothrow_t(ptr null, ptr null)
  ret void
}

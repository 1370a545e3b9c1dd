; PASS: interpose-allocations
; CHECK: @table = constant { i64, [1 x ptr] } { i64 ptrtoint (ptr @__hipstdpar_free to i64), [1 x ptr] [ptr @__hipstdpar_free] }
; CHECK: @llvm.used = {{.*}} [ptr @free]
; CHECK: @release = alias void (ptr), ptr @free
; CHECK-LABEL: define void @__hipstdpar_operator_delete(
; CHECK-NEXT: store i64 ptrtoint (ptr @free to i64)
; CHECK-LABEL: define void @user(
; CHECK: invoke void @__hipstdpar_free(ptr %p)
; CHECK: call void @__hipstdpar_free(ptr %p)
; CHECK: call i32 @__hipstdpar_free()
; CHECK: store ptr @__hipstdpar_free,
; CHECK: store i64 ptrtoint (ptr @__hipstdpar_free to i64)
;
; Uses are redirected within constants, through aliases and whatever the call's type. A constant
; that a replacement shares stays as it is there, and a used list is no use.

@table = constant { i64, [1 x ptr] } { i64 ptrtoint (ptr @free to i64), [1 x ptr] [ptr @release] }
@llvm.used = appending global [1 x ptr] [ptr @free], section "llvm.metadata"
@release = alias void (ptr), ptr @free

declare void @__hipstdpar_free(ptr)
declare i32 @personality(...)

define void @free(ptr %p) {
  ret void
}

define void @__hipstdpar_operator_delete(ptr %p) {
  store i64 ptrtoint (ptr @free to i64), ptr %p
  ret void
}

define void @user(ptr %p) personality ptr @personality {
  invoke void @free(ptr %p) to label %next unwind label %failed
next:
  call void @release(ptr %p)
  call i32 @free()
  store ptr no_cfi @free, ptr %p
  store i64 ptrtoint (ptr @free to i64), ptr %p
  ret void
failed:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

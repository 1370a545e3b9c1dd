; PASS: interpose-allocations
; CHECK-LABEL: define void @user(
; CHECK-COUNT-2: call ptr @__hipstdpar_malloc(
; CHECK-COUNT-2: call ptr @__hipstdpar_calloc(
; CHECK-COUNT-2: call ptr @__hipstdpar_realloc(
; CHECK-COUNT-2: call void @__hipstdpar_free(
; CHECK-NEXT: call ptr @__hipstdpar_aligned_alloc(
; CHECK-NEXT: call ptr @__hipstdpar_operator_new(
; CHECK-NEXT: call void @__hipstdpar_operator_delete(
;
; The compiler's and the C library's own names are redirected too.

declare ptr @__builtin_malloc(i64)
declare ptr @__libc_malloc(i64)
declare ptr @__builtin_calloc(i64, i64)
declare ptr @__libc_calloc(i64, i64)
declare ptr @__builtin_realloc(ptr, i64)
declare ptr @__libc_realloc(ptr, i64)
declare void @__builtin_free(ptr)
declare void @__libc_free(ptr)
declare ptr @__libc_memalign(i64, i64)
declare ptr @__builtin_operator_new(i64)
declare void @__builtin_operator_delete(ptr)

declare ptr @__hipstdpar_malloc(i64)
declare ptr @__hipstdpar_calloc(i64, i64)
declare ptr @__hipstdpar_realloc(ptr, i64)
declare void @__hipstdpar_free(ptr)
declare ptr @__hipstdpar_aligned_alloc(i64, i64)
declare ptr @__hipstdpar_operator_new(i64)
declare void @__hipstdpar_operator_delete(ptr)

define void @user(ptr %p) {
  call ptr @__builtin_malloc(i64 1)
  call ptr @__libc_malloc(i64 1)
  call ptr @__builtin_calloc(i64 1, i64 1)
  call ptr @__libc_calloc(i64 1, i64 1)
  call ptr @__builtin_realloc(ptr %p, i64 1)
  call ptr @__libc_realloc(ptr %p, i64 1)
  call void @__builtin_free(ptr %p)
  call void @__libc_free(ptr %p)
  call ptr @__libc_memalign(i64 8, i64 8)
  call ptr @__builtin_operator_new(i64 1)
  call void @__builtin_operator_delete(ptr %p)
  ret void
}

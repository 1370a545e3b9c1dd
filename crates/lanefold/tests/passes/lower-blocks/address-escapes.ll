; PASS: lower-blocks
; CHECK-LABEL: define void @user(
; CHECK-NEXT: [[ADDRESS:%.*]] = select i1 %c, ptr @a, ptr @b
; CHECK-NEXT: store ptr [[ADDRESS]], ptr %out
; CHECK-NEXT: ret void
;
; A query result that is not called becomes the function's address.

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)
declare void @a(ptr)
declare void @b(ptr)

define void @user(i1 %c, ptr %out) {
  %bound = call ptr @spir_block_bind(ptr @a, i32 4, i32 4, ptr %out)
  %block = select i1 %c, ptr %bound, ptr @b
  %f = call ptr @spir_get_block_invoke(ptr %block)
  store ptr %f, ptr %out
  ret void
}

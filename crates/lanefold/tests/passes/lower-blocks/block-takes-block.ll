; PASS: lower-blocks
; RETURNS: 7
; CHECK-NOT: {{call i32 %|@spir_|@apply\(}}
;
; That a parameter is a block shows only once the call that it is passed to is direct.

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)

define internal i32 @seven(ptr %context) {
  ret i32 7
}

define internal i32 @apply(ptr %context, ptr %block) {
  %f = call ptr @spir_get_block_invoke(ptr %block)
  %r = call i32 %f(ptr null)
  ret i32 %r
}

define internal i32 @forward(ptr %block) {
  %f = call ptr @spir_get_block_invoke(ptr @apply)
  %r = call i32 %f(ptr null, ptr %block)
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @forward(ptr @seven)
  ret i32 %r
}

; PASS: lower-blocks
; EXIT: 1
; STDERR: cannot determine the target of a block in function kernel: it is a parameter that unknown callers supply

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)

define spir_kernel void @kernel(ptr %block) {
  %f = call ptr @spir_get_block_invoke(ptr %block)
  call void %f(ptr null)
  ret void
}

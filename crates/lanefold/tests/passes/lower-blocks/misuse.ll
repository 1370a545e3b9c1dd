; PASS: lower-blocks
; EXIT: 1
; STDERR: 'spir_block_bind' can only be called, with its SPIR 2.0 signature
; STDERR: 'table' refers to it

@table = global ptr @spir_get_block_invoke

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)

define void @wrong() {
  call i32 @spir_block_bind(i32 1)
  ret void
}

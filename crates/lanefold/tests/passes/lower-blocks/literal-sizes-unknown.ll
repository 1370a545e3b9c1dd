; PASS: lower-blocks
; EXIT: 1
; STDERR: cannot lower this call of '__enqueue_kernel_varargs'

declare spir_kernel void @kernel(ptr)
declare i32 @__enqueue_kernel_varargs(ptr, i32, ptr, ptr, ptr, i32, ptr)

define void @launch(ptr %p, i32 %count) {
  call i32 @__enqueue_kernel_varargs(ptr %p, i32 0, ptr %p, ptr @kernel, ptr %p, i32 %count, ptr %p)
  ret void
}

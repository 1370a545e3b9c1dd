; PASS: lower-blocks
; UNCHANGED
;
; Neither a similar name, a definition, nor a struct that holds a function makes a block.

@operations = internal constant { i32, i32, ptr } { i32 1, i32 3, ptr @callback }

declare i32 @_Z15enqueue_kernelsPviS_S_(ptr, i32, ptr, ptr)
declare i32 @_ZN2my26get_kernel_work_group_sizeEPv(ptr)

define internal void @callback(ptr %p) {
  ret void
}

define i32 @_Z26get_kernel_work_group_sizePv(ptr %p) {
  ret i32 1
}

define void @user(ptr %p) {
  call i32 @_Z15enqueue_kernelsPviS_S_(ptr %p, i32 0, ptr %p, ptr @callback)
  call i32 @_ZN2my26get_kernel_work_group_sizeEPv(ptr %p)
  call i32 @_Z26get_kernel_work_group_sizePv(ptr %p)
  ret void
}

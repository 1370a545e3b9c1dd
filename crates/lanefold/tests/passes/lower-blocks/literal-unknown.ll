; PASS: lower-blocks
; CHECK: [[SIZE:%.*]] = load i32, ptr
; CHECK: [[ALIGN:%.*]] = load i32, ptr
; CHECK: GetKernelWorkGroupSize{{.*}}(ptr @kernel, ptr %literal, i32 [[SIZE]], i32 [[ALIGN]])
;
; A literal from elsewhere tells its size and alignment at run time.

declare spir_kernel void @kernel(ptr)
declare i32 @__get_kernel_work_group_size_impl(ptr, ptr)

define i32 @ask(ptr %literal) {
  %r = call i32 @__get_kernel_work_group_size_impl(ptr @kernel, ptr %literal)
  ret i32 %r
}

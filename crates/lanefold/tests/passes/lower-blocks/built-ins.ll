; PASS: lower-blocks
; CHECK-NOT: {{call .*(@spir_|@_Z..(enqueue|get)_kernel)}}
; CHECK: @_Z21__spirv_EnqueueKernelPviS_iS_S_S_S_ii(ptr %q, i32 1, ptr byval([4 x i64]) %range, i32 0, ptr null, ptr nonnull %event, ptr @child, ptr %context, i32 24, i32 8)
; CHECK: @_Z21__spirv_EnqueueKernel{{.*}}(ptr %q, i32 2, ptr %range, i32 3, ptr %event, ptr addrspace(4) null, ptr @child, ptr %context, i32 24, i32 8, i32 64)
; CHECK: @_Z21__spirv_EnqueueKernel{{.*}}(ptr %q, i32 3, ptr %range, i32 0, ptr addrspace(4) null, ptr addrspace(4) null, ptr @child, ptr null, i32 0, i32 0, i32 %n, i64 9)
; CHECK: @_Z30__spirv_GetKernelWorkGroupSizePvS_ii(ptr @child, ptr %context, i32 24, i32 8)
; CHECK: @_Z47__spirv_GetKernelPreferredWorkGroupSizeMultiplePvS_ii(ptr @child, ptr null, i32 0, i32 0)
; CHECK-COUNT-2: @_Z37__spirv_GetKernelNDrangeSubGroupCountPvS_S_ii(ptr %range, ptr @child, ptr %context, i32 24, i32 8)
; CHECK-COUNT-2: @_Z39__spirv_GetKernelNDrangeMaxSubGroupSizePvS_S_ii(ptr %range, ptr @child, ptr %context, i32 %n, i32 8)
; CHECK: switch i32
; CHECK: @_Z30__spirv_GetKernelWorkGroupSizePvS_ii(ptr @child, ptr %{{.*}}, i32 24, i32 8)
; CHECK: @_Z30__spirv_GetKernelWorkGroupSizePvS_ii(ptr @other, ptr null, i32 0, i32 0)
; CHECK-NOT: {{@spir_|@_Z..(enqueue|get)_kernel}}
; CHECK-COUNT-3: declare spir_func i32 @_Z21__spirv_EnqueueKernel{{[^(]*}}(ptr, i32, ptr, i32, ptr{{( addrspace.4.)?}}, ptr{{( addrspace.4.)?}}, ptr,
; CHECK-NOT: EnqueueKernel
;
; Every built-in and every form of events. A count of 0 keeps its result event, and local sizes
; follow the block's four parts.

@global_block = constant ptr @child

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)
declare spir_func i32 @_Z14enqueue_kernelz(...)
declare spir_func i32 @_Z26get_kernel_work_group_sizeU13block_pointerFvvE(ptr)
declare spir_func i32 @_Z45get_kernel_preferred_work_group_size_multipleU13block_pointerFvvE(ptr)
declare spir_func i32 @_Z38get_kernel_sub_group_count_for_ndrangePvS_(ptr, ptr)
declare spir_func i32 @_Z33get_kernel_ndrange_subgroup_countPvS_(ptr, ptr)
declare spir_func i32 @_Z41get_kernel_max_sub_group_size_for_ndrangePvS_(ptr, ptr)
declare spir_func i32 @_Z37get_kernel_ndrange_max_subgroup_countPvS_(ptr, ptr)
declare spir_func void @child(ptr)
declare spir_func void @other(ptr)

define void @launch(ptr %q, ptr %range, ptr %event, ptr %context, i32 %n, i1 %c) {
  %b = call ptr @spir_block_bind(ptr @child, i32 24, i32 8, ptr %context)
  %sized = call ptr @spir_block_bind(ptr @child, i32 %n, i32 8, ptr %context)
  %loaded = load ptr, ptr @global_block
  call spir_func i32 (...) @_Z14enqueue_kernelz(ptr %q, i32 1, ptr byval([4 x i64]) %range, i32 0, ptr null, ptr nonnull %event, ptr %b)
  call spir_func i32 (...) @_Z14enqueue_kernelz(ptr %q, i32 2, ptr %range, i32 3, ptr %event, ptr %b, i32 64)
  call spir_func i32 (...) @_Z14enqueue_kernelz(ptr %q, i32 3, ptr %range, ptr @child, i32 %n, i64 9)
  call spir_func i32 @_Z26get_kernel_work_group_sizeU13block_pointerFvvE(ptr %b)
  call spir_func i32 @_Z45get_kernel_preferred_work_group_size_multipleU13block_pointerFvvE(ptr %loaded)
  call spir_func i32 @_Z38get_kernel_sub_group_count_for_ndrangePvS_(ptr %range, ptr %b)
  call spir_func i32 @_Z33get_kernel_ndrange_subgroup_countPvS_(ptr %range, ptr %b)
  call spir_func i32 @_Z41get_kernel_max_sub_group_size_for_ndrangePvS_(ptr %range, ptr %sized)
  call spir_func i32 @_Z37get_kernel_ndrange_max_subgroup_countPvS_(ptr %range, ptr %sized)
  %either = select i1 %c, ptr %b, ptr @other
  call spir_func i32 @_Z26get_kernel_work_group_sizeU13block_pointerFvvE(ptr %either)
  ret void
}

// PASS: lower-blocks
// CLANG: -cl-std=CL2.0 --target=spir64 -O0
// CLANG: -cl-std=CL2.0 --target=spir64 -O0 -g
// CLANG: -cl-std=CL2.0 --target=spir64 -O2 -Xclang -disable-llvm-passes
// CLANG: -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -nogpulib -O0
// CLANG: -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -nogpulib -O2 -Xclang -disable-llvm-passes
// CHECK: @__block_literal_global = {{.*}} { i32 16, i32 8, ptr {{(addrspace\(4\) )?}}null }
// CHECK-NOT: {{store .*_invoke}}
// CHECK: EnqueueKernel{{.*}}, i32 0, ptr addrspace(4) null, ptr addrspace(4) null, ptr @__k_block_invoke_kernel, ptr {{.*}}, i32 28, i32 8)
// CHECK-NOT: {{store .*_invoke}}
// CHECK: EnqueueKernel{{.*}}, i32 0, ptr {{[^,]*}}null, ptr {{[^,]*}}%{{.*}}, ptr @__k_block_invoke_kernel, ptr {{.*}}, i32 28, i32 8)
// CHECK-NOT: {{store .*_invoke}}
// CHECK: EnqueueKernel{{.*}}, i32 0, ptr addrspace(4) null, ptr addrspace(4) null, ptr @__k_block_invoke_2_kernel, ptr {{.*}}, i32 24, i32 8, i64 %{{.*}}, i64 %{{.*}})
// CHECK-NOT: {{store .*_invoke}}
// CHECK: EnqueueKernel{{.*}}, i32 1, ptr {{.*}}, ptr @__k_block_invoke_3_kernel, ptr {{.*}}, i32 16, i32 8, i64 %{{[^,]*}})
// CHECK: GetKernelWorkGroupSize{{.*}}(ptr @__k_block_invoke_kernel, ptr {{.*}}, i32 28, i32 8)
// CHECK: GetKernelPreferredWorkGroupSizeMultiple{{.*}}(ptr @__k_block_invoke_kernel, ptr {{.*}}, i32 28, i32 8)
// CHECK: GetKernelNDrangeSubGroupCount{{.*}}, ptr @__k_block_invoke_kernel, ptr {{.*}}, i32 28, i32 8)
// CHECK: GetKernelNDrangeMaxSubGroupSize{{.*}}, ptr @__k_block_invoke_kernel, ptr {{.*}}, i32 28, i32 8)
// CHECK-NOT: {{@__enqueue_kernel|@__get_kernel}}
//
// Each of clang's built-ins gets the block's kernel, the literal, and its size and alignment.

kernel void k(global int *out, int n, queue_t queue) {
  ndrange_t range = ndrange_1D(4);
  clk_event_t event;
  void (^child)(void) = ^{ out[0] = n; };
  enqueue_kernel(queue, 0, range, child);
  enqueue_kernel(queue, 0, range, 0, NULL, &event, child);
  enqueue_kernel(queue, 0, range, ^(local void *a, local void *b) { out[1] = 1; }, 64u, (uint)n);
  enqueue_kernel(queue, 0, range, 1, &event, NULL, ^(local void *a) {}, 8u);
  out[2] = get_kernel_work_group_size(child);
  out[3] = get_kernel_preferred_work_group_size_multiple(child);
  out[4] = get_kernel_sub_group_count_for_ndrange(range, child);
  out[5] = get_kernel_max_sub_group_size_for_ndrange(range, child);
}

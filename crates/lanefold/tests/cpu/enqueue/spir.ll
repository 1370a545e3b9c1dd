; SPIR 2.0: work-item i enqueues four that each write i + 1 through local memory, and then a block
; with no captures that prints.

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

%ndrange = type { i32, [3 x i64], [3 x i64], [3 x i64] }
%captures = type { ptr addrspace(1), i32 }

@text = internal addrspace(2) constant [2 x i8] c"!\00"

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare spir_func ptr @_Z17get_default_queuev()
declare spir_func void @_Z10ndrange_1Dm(ptr sret(%ndrange), i64)
declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func i32 @_Z14enqueue_kernelz(...)
declare spir_func i32 @printf(ptr addrspace(2), ...)

define internal spir_func void @fill(ptr %context, ptr addrspace(3) %scratch) {
  %out = load ptr addrspace(1), ptr %context
  %field = getelementptr %captures, ptr %context, i32 0, i32 1
  %value = load i32, ptr %field
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %slot = getelementptr i32, ptr addrspace(3) %scratch, i64 %id
  store volatile i32 %value, ptr addrspace(3) %slot
  %kept = load volatile i32, ptr addrspace(3) %slot
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %kept, ptr addrspace(1) %at
  ret void
}

define internal spir_func void @speak(ptr %context) {
  call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @text)
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %range = alloca %ndrange
  %context = alloca %captures
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %own = getelementptr [4 x i32], ptr addrspace(1) %out, i64 %id
  store ptr addrspace(1) %own, ptr %context
  %narrow = trunc i64 %id to i32
  %value = add i32 %narrow, 1
  %field = getelementptr %captures, ptr %context, i32 0, i32 1
  store i32 %value, ptr %field
  %queue = call spir_func ptr @_Z17get_default_queuev()
  call spir_func void @_Z10ndrange_1Dm(ptr sret(%ndrange) %range, i64 4)
  %block = call ptr @spir_block_bind(ptr @fill, i32 16, i32 8, ptr %context)
  call spir_func i32 (...) @_Z14enqueue_kernelz(ptr %queue, i32 1, ptr byval(%ndrange) %range, ptr %block, i32 16)
  call spir_func i32 (...) @_Z14enqueue_kernelz(ptr %queue, i32 0, ptr byval(%ndrange) %range, ptr @speak)
  ret void
}

; Indices that are special at an edge are strided wherever a test shows the tile to be inside.
;
; CHECK: plan: Vector({{.*}}) []

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %i = trunc i64 %id to i32
  %next = add nsw i32 %i, 1
  %at_end = icmp eq i32 %i, %n
  %wrapped = select i1 %at_end, i32 0, i32 %next
  %clamped = call i32 @llvm.usub.sat.i32(i32 %i, i32 1)
  %back = add nsw i32 %i, -70
  %mirrored = call i32 @llvm.abs.i32(i32 %back, i1 true)
  %first_at = getelementptr i32, ptr addrspace(1) %in, i32 %wrapped
  %second_at = getelementptr i32, ptr addrspace(1) %in, i32 %clamped
  %third_at = getelementptr i32, ptr addrspace(1) %in, i32 %mirrored
  %first = load i32, ptr addrspace(1) %first_at
  %second = load i32, ptr addrspace(1) %second_at
  %third = load i32, ptr addrspace(1) %third_at
  %product = mul i32 %first, %second
  %sum = add i32 %product, %third
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

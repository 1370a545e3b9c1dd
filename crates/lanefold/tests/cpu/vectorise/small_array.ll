; A store at a varying index of a small private array blends into each element, and is no scatter.
;
; CHECK: plan: Vector({{.*}}) []

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %array = alloca [4 x i32]
  store [4 x i32] [i32 5, i32 6, i32 7, i32 8], ptr %array
  %id = call i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %value = load i32, ptr addrspace(1) %from
  %written = and i32 %value, 3
  %slot = getelementptr i32, ptr %array, i32 %written
  store i32 %value, ptr %slot
  %read = and i64 %id, 3
  %other = getelementptr i32, ptr %array, i64 %read
  %result = load i32, ptr %other
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

; A value that all work-items share is loaded and computed once, and then broadcast.
;
; CHECK: plan: Vector({{.*}}) []
; CHECK: load i32, ptr addrspace(1)
; CHECK: mul i32
; CHECK: store <{{[0-9]+}} x i32>

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %third = getelementptr i32, ptr addrspace(1) %in, i64 3
  %factor = load i32, ptr addrspace(1) %third
  %product = mul i32 %factor, %n
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %product, ptr addrspace(1) %to
  ret void
}

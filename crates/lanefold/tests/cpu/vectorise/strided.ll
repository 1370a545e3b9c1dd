; Every second element comes from whole loads and a shuffle, and is no gather.
;
; CHECK: plan: Vector({{.*}}) []
; CHECK: load <{{[0-9]+}} x i32>
; CHECK: shufflevector {{.*}} <i32 0, i32 2, i32 4,
; CHECK: store <{{[0-9]+}} x i32>

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr [2 x i32], ptr addrspace(1) %in, i64 %id
  %value = load i32, ptr addrspace(1) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}

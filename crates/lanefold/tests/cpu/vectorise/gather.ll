; An index that comes from memory gives each lane a load of its own.
;
; CHECK: plan: Vector({{.*}}) [Gather]
; CHECK: load i32, ptr addrspace(1)
; CHECK: insertelement
; CHECK: fdiv <{{[0-9]+}} x float>

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %index = load i32, ptr addrspace(1) %from
  %entry_at = getelementptr i32, ptr addrspace(1) %in, i32 %index
  %word = load i32, ptr addrspace(1) %entry_at
  %real = sitofp i32 %word to float
  %third = fdiv float %real, 3.0
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %third, ptr addrspace(1) %to
  ret void
}

; All lanes add to one address, which takes a reduction and one locked instruction.
;
; CHECK: plan: Vector({{.*}}) []
; CHECK: @llvm.vector.reduce.add
; CHECK: atomicrmw add
; CHECK-NOT: atomicrmw

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %value = load i32, ptr addrspace(1) %from
  atomicrmw add ptr addrspace(1) %out, i32 %value monotonic
  ret void
}

; With mask registers, a store to every second word is a permutation and masked stores.
;
; AVX2: plan: {{Scalar|Vector.*Scatter}}
; AVX512: plan: Vector({{.*}}) []
; AVX512: @llvm.masked.store{{.*}} <i1 true, i1 false, i1 true, i1 false,

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %value = load i32, ptr addrspace(1) %from
  %to = getelementptr [2 x i32], ptr addrspace(1) %out, i64 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}

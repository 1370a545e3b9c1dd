; AVX2 cannot mask bytes, so it stores a row whole if all its lanes are active, and else lane by lane.
;
; CHECK: plan: Vector({{.*}}) []
; AVX2-NOT: @llvm.masked.store
; AVX2-DAG: store <{{[0-9]+}} x i8>
; AVX2-DAG: store i8
; AVX512: call void @llvm.masked.store.v{{[0-9]+}}i8

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %value = load i32, ptr addrspace(1) %from
  %large = icmp sgt i32 %value, 50
  br i1 %large, label %write, label %done
write:
  %to = getelementptr i8, ptr addrspace(1) %out, i64 %id
  store i8 1, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

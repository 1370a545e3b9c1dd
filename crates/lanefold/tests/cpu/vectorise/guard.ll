; A bound on the id is tested once for a tile. Only the tile that straddles it runs under a mask.
;
; CHECK: plan: Vector({{.*}}) []
; CHECK-DAG: store <{{[0-9]+}} x i32> splat (i32 7)
; CHECK-DAG: @llvm.masked.store

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %i = trunc i64 %id to i32
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %write, label %done
write:
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 7, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

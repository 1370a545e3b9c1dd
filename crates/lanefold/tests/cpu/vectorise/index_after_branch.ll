; An index that is also computed under a divergent branch keeps its stride after it.
;
; CHECK: plan: Vector({{.*}}) []

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %narrow = trunc i64 %id to i32
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %value = load i32, ptr addrspace(1) %from
  %large = icmp sgt i32 %value, 50
  br i1 %large, label %first, label %second
first:
  %sum = add nsw i32 %narrow, %n
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %sum
  store i32 1, ptr addrspace(1) %to
  br label %second
second:
  %again = add nsw i32 %narrow, %n
  %later = getelementptr i32, ptr addrspace(1) %out, i32 %again
  %behind = getelementptr i32, ptr addrspace(1) %later, i32 300
  store i32 %value, ptr addrspace(1) %behind
  ret void
}

; A pointer that advances twice in a loop with a barrier keeps its stride, so no load is a gather.
;
; CHECK: plan:
; CHECK-NOT: Gather

declare void @_Z7barrierj(i32)

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %start = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %step = and i32 %n, 1
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = phi ptr addrspace(1) [ %start, %entry ], [ %third, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  call void @_Z7barrierj(i32 1)
  %second = getelementptr i32, ptr addrspace(1) %first, i32 %step
  %third = getelementptr i32, ptr addrspace(1) %second, i32 %step
  %a = load i32, ptr addrspace(1) %first
  %b = load i32, ptr addrspace(1) %second
  %both = add i32 %a, %b
  %total = add i32 %sum, %both
  %next = add i32 %count, 1
  %goes_on = icmp slt i32 %next, %n
  br i1 %goes_on, label %loop, label %end
end:
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %total, ptr addrspace(1) %to
  ret void
}

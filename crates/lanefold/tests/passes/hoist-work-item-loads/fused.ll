; PASS: hoist-work-item-loads
; RETURNS: 123
; CHECK-LABEL: define i64 @kernel(
; CHECK-NEXT: entry:
; CHECK-NEXT: [[X:%.*]] = load i64, ptr @_local_id_x
; CHECK-NEXT: [[Y:%.*]] = load i64, ptr @_local_id_y
; CHECK-NEXT: [[Z:%.*]] = load i64, ptr @_local_id_z
; CHECK-NOT: {{load|ptr}}
; CHECK: phi i64 [ [[X]], %entry ], [ [[X]], %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK-NOT: {{load|ptr}}
; CHECK: [[NEXT]] = select i1 %first, i64 [[Y]], i64 [[Z]]
; CHECK-NOT: {{load|ptr}}
; CHECK-LABEL: define i32 @main(
;
; A loop of choices among addresses becomes one among values. The kernel reads x, y, then z.

@_local_id_x = global i64 1
@_local_id_y = global i64 2
@_local_id_z = global i64 3
@_group_id_x = global i64 4

define i64 @kernel(i32 %n) !kernel_arg_access_qual !{} {
entry:
  switch i32 %n, label %loop [ i32 1, label %loop ]
loop:
  %p = phi ptr [ @_local_id_x, %entry ], [ @_local_id_x, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ 0, %entry ], [ %new, %loop ]
  %far = addrspacecast ptr %p to ptr addrspace(1)
  %digit = load i64, ptr addrspace(1) %far
  %shifted = mul i64 %sum, 10
  %new = add i64 %shifted, %digit
  %first = icmp eq i64 %sum, 0
  %next = select i1 %first, ptr @_local_id_y, ptr @_local_id_z
  %more = icmp ult i64 %new, 100
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}

define i32 @main() {
  %r = call i64 @kernel(i32 0)
  %status = trunc i64 %r to i32
  ret i32 %status
}

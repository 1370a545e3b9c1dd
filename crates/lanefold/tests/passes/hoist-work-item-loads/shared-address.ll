; PASS: hoist-work-item-loads
; CHECK-LABEL: @kernel(
; CHECK-NEXT: [[X:%.*]] = load i64, ptr @_local_id_x
; CHECK-NEXT: [[Y:%.*]] = load i64, ptr @_local_id_y
; CHECK-NEXT: %plain = select i1 %c, i64 [[X]], i64 [[Y]]
; CHECK-NEXT: %p = select i1 %c, ptr @_local_id_x, ptr @second
; CHECK-NEXT: load volatile i64, ptr %p
;
; An address computation stays while anything else uses it. An alias is seen through.

@_local_id_x = global i64 0
@_local_id_y = global i64 0
@second = alias i64, ptr @_local_id_y

define spir_kernel void @kernel(i1 %c, ptr %out) {
  %p = select i1 %c, ptr @_local_id_x, ptr @second
  %plain = load i64, ptr %p
  load volatile i64, ptr %p
  store i64 %plain, ptr %out
  ret void
}

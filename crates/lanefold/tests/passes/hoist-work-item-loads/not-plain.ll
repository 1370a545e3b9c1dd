; PASS: hoist-work-item-loads
; UNCHANGED
;
; Atomic loads, loads of another type or offset, and choices with another leaf stay. So does code
; that cannot run and whose addresses have no leaf at all.

@_local_id_x = external global i64
@_work_dim = external global i32
@other = external global i64

declare void @_local_id_y()

define spir_kernel void @kernel(i1 %c) {
  load atomic i64, ptr @_local_id_x monotonic, align 8
  load i32, ptr @_local_id_x
  load i64, ptr getelementptr (i8, ptr @_local_id_x, i64 4)
  %mixed = select i1 %c, ptr @_local_id_x, ptr @other
  load i64, ptr %mixed
  %widths = select i1 %c, ptr @_local_id_x, ptr @_work_dim
  load i32, ptr %widths
  load i64, ptr @_local_id_y
  ret void
nowhere:
  %self = select i1 %c, ptr %self, ptr %self
  load i64, ptr %self
  br label %nowhere
}

; PASS: hoist-work-item-loads
; UNCHANGED
;
; A placeholder stays where the kernel, or what it reaches, may write it or let it escape.

@_local_id_x = external global i64
@_local_id_y = external global i64
@_local_id_z = external global i64
@_group_id_x = external global i64
@_group_id_y = external global i64
@_group_id_z = external global i64
@holder = global ptr @_group_id_y
@callback = global ptr @writes_z

declare void @unknown(ptr)

define void @writes_y() {
  store i64 1, ptr @_local_id_y
  ret void
}

define void @recurses() {
  call void @recurses()
  call void @writes_y()
  ret void
}

define void @writes_z(i32 %n) {
  atomicrmw add ptr @_local_id_z, i64 1 monotonic
  ret void
}

define spir_kernel void @kernel(i1 %c, ptr %other, ptr %f) {
  %maybe = select i1 %c, ptr @_local_id_x, ptr %other
  store i64 1, ptr %maybe
  call void @recurses()
  call void %f(i32 0)
  call void @unknown(ptr getelementptr (i8, ptr @_group_id_x, i64 4))
  %held = load ptr, ptr @holder
  store i64 ptrtoint (ptr @_group_id_z to i64), ptr %held
  load i64, ptr @_local_id_x
  load i64, ptr @_local_id_y
  load i64, ptr @_local_id_z
  load i64, ptr @_group_id_x
  load i64, ptr @_group_id_y
  load i64, ptr @_group_id_z
  ret void
}

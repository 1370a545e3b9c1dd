; PASS: hoist-work-item-loads
; CHECK-LABEL: @kernel(
; CHECK-NEXT: %id = load i64, ptr @_local_id_x, align {{[48]$}}
; CHECK-NEXT: call void @barrier()
; CHECK-NOT: load
;
; A writer that the kernel does not reach, a declared callee, a comparison and a copy are harmless.
; What was promised of a load need not hold at the entry.

@_local_id_x = external global i64
@other_name = alias i64, ptr @_local_id_y
@_local_id_y = global i64 0

declare void @barrier()

define void @launcher() {
  store i64 0, ptr @_local_id_x
  ret void
}

define spir_kernel void @kernel(ptr %out) {
  call void @barrier()
  %same = icmp eq ptr %out, @_local_id_x
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr @_local_id_x, i64 8, i1 false)
  %id = load i64, ptr @_local_id_x, !range !{i64 0, i64 4}
  store i64 %id, ptr %out
  ret void
}

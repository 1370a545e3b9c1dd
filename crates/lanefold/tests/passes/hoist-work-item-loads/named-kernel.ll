; PASS: hoist-work-item-loads
; CHECK-LABEL: @named(
; CHECK-NEXT: load i32, ptr @_work_dim
; CHECK-LABEL: @unnamed(
; CHECK-NEXT: fence
;
; With no list of kernels, PoCL's metadata names one.

@_work_dim = external global i32

define i32 @named() {
  fence seq_cst
  %n = load i32, ptr @_work_dim
  ret i32 %n
}

define i32 @unnamed() {
  fence seq_cst
  %n = load i32, ptr @_work_dim
  ret i32 %n
}

!pocl_meta = !{!0, !1, !2}
!0 = !{}
!1 = !{!"Other", !"unnamed"}
!2 = !{!"KernelName", !"named"}

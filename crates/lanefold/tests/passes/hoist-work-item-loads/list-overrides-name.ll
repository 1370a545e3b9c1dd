; PASS: hoist-work-item-loads
; UNCHANGED
;
; A list of kernels, even an empty one, overrides PoCL's metadata.

@_work_dim = external global i32

declare spir_kernel void @declared()

define i32 @named() {
  fence seq_cst
  %n = load i32, ptr @_work_dim
  ret i32 %n
}

!opencl.kernels = !{}
!pocl_meta = !{!0}
!0 = !{!"KernelName", !"named"}

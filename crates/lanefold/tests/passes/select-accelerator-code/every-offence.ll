; PASS: select-accelerator-code
; EXIT: 1
; DIAG:      a.cpp:7:3: error: Accelerator does not support the a__hipstdpar_unsupported_b function.
; DIAG-NEXT: note: in function 'kernel'
; DIAG-NEXT: a.cpp:8:3: error: Accelerator does not support the a__hipstdpar_unsupported_b function.
; DIAG:      error: Accelerator does not support the ASM block:
; DIAG-EMPTY:
; DIAG:      error: Accelerator does not support the thread_local variable by_alias
; DIAG-NEXT: note: in function 'kernel'
; DIAG-NEXT: error: Accelerator does not support the thread_local variable in_data
; DIAG-NEXT: note: 'holder' refers to it
; DIAG-NEXT: error: Accelerator does not support the callback function.
; DIAG-NOT:  error
;
; Each use is reported in order. The name ends at the last marker, assembly may be empty, and data
; may be all that keeps an offender live.

@by_alias = thread_local global i32 0
@in_data = thread_local global i32 0
@holder = constant [2 x ptr] [ptr @in_data, ptr @callback__hipstdpar_unsupported]
@other_name = thread_local alias i32, ptr @by_alias

declare void @a__hipstdpar_unsupported_b__hipstdpar_unsupported()
declare void @__ASM__hipstdpar_unsupported([1 x i8])
declare void @callback__hipstdpar_unsupported()

define amdgpu_kernel void @kernel() !dbg !3 {
  call void @a__hipstdpar_unsupported_b__hipstdpar_unsupported(), !dbg !4
  call void @a__hipstdpar_unsupported_b__hipstdpar_unsupported(), !dbg !5
  call void @__ASM__hipstdpar_unsupported([1 x i8] zeroinitializer)
  store ptr @holder, ptr @other_name
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1)
!1 = !DIFile(filename: "a.cpp", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "kernel", file: !1, line: 5, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 7, column: 3, scope: !3)
!5 = !DILocation(line: 8, column: 3, scope: !3)

; PASS: lower-blocks
; CHECK: define void @user({{.*}} !dbg
; CHECK: call void @apply.child(ptr %context), !dbg
; CHECK: define internal void @apply.child({{.*}} !dbg
; CHECK: call void @child(ptr %block), !dbg
;
; Debug records may describe blocks, and a call that becomes direct needs a location.

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)

define void @child(ptr %context) !dbg !3 {
  ret void
}

define internal void @apply(ptr %block) !dbg !4 {
  %f = call ptr @spir_get_block_invoke(ptr %block)
  %context = call ptr @spir_get_block_context(ptr %block)
  call void %f(ptr %context)
  ret void
}

define void @user(ptr %context) !dbg !5 {
  %slot = alloca ptr
    #dbg_declare(ptr %slot, !7, !DIExpression(), !6)
  %block = call ptr @spir_block_bind(ptr @child, i32 4, i32 4, ptr %context)
    #dbg_value(ptr %block, !7, !DIExpression(), !6)
  store ptr %block, ptr %slot
  %loaded = load ptr, ptr %slot
  call void @apply(ptr %loaded), !dbg !6
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1)
!1 = !DIFile(filename: "a.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "child", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "apply", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "user", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!6 = !DILocation(line: 2, scope: !5)
!7 = !DILocalVariable(name: "b", scope: !5)

; PASS: select-accelerator-code
; CHECK-NOT: {{dead|llvm.used|global_dtors}}
; CHECK: @llvm.compiler.used = appending global [1 x ptr] [ptr @live], section "llvm.metadata"
; CHECK: @llvm.global_ctors = appending global [1 x {{.*}} { i32 2, ptr @live, ptr null }]
; CHECK-NOT: {{dead|llvm.used|global_dtors}}
; CHECK: !0 = distinct !{null}
;
; Dead functions leave LLVM's lists, their comdats and metadata. An emptied list goes.

$dead = comdat any

@llvm.used = appending global [2 x ptr] [ptr @dead, ptr @dead_alias], section "llvm.metadata"
@llvm.compiler.used = appending global [2 x ptr] [ptr @dead, ptr @live], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 1, ptr @dead, ptr null },
  { i32, ptr, ptr } { i32 2, ptr @live, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 1, ptr @dead, ptr null }]
@dead_alias = alias void (), ptr @dead

define linkonce_odr void @dead() comdat {
  ret void
}

define void @live() {
  ret void
}

define amdgpu_kernel void @kernel() {
  call void @live()
  ret void
}

!notes = !{!0}
!0 = !{ptr @dead}

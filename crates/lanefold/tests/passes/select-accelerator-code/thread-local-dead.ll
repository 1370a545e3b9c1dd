; PASS: select-accelerator-code
; CHECK-NOT: {{thread_local|llvm.used|@holder|poison}}
; CHECK: call void @llvm.assume(i1 %c)
; CHECK-NEXT: ret void
;
; Neither a used list, dead code, dead data nor an assumption makes a variable live.

@listed = thread_local global i32 0
@assumed = thread_local global i32 0
@hosts = thread_local global i32 0
@holder = internal global ptr @hosts
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"

define void @host() {
  store i32 1, ptr @hosts
  ret void
}

define amdgpu_kernel void @kernel(i1 %c) {
  call void @llvm.assume(i1 %c)
  call void @llvm.assume(i1 true) [ "align"(ptr getelementptr (i8, ptr @assumed, i64 4), i64 4) ]
  ret void
}

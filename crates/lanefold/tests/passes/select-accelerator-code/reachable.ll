; PASS: select-accelerator-code
; TARGET: gfx90a
; CHECK-NOT: @host_
; CHECK: @llvm.used = appending {{.*}}[1 x ptr] [ptr @ping]
; CHECK-NOT: @host_
; CHECK: define {{.*}}@ping(
; CHECK-NOT: @host_
; CHECK: define {{.*}}@pong(
; CHECK-NOT: @host_
; CHECK: declare {{.*}}@device_log(
; CHECK-NOT: @host_
; CHECK: define {{.*}}amdgpu_kernel void @rally(
; CHECK-NOT: @host_
;
; Only what the kernel reaches survives. Dead functions leave llvm.used, and an
; unsupported call in dead code is not an error.

target triple = "amdgcn-amd-amdhsa"

@llvm.used = appending global [2 x ptr] [ptr @host_report, ptr @ping], section "llvm.metadata"

define i32 @ping(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %stop, label %go
go:
  %m = sub i32 %n, 1
  %r = call i32 @pong(i32 %m)
  ret i32 %r
stop:
  ret i32 0
}

define i64 @host_report() {
  %r = call i32 @ping(i32 3)
  %t = call i64 @host_clock__hipstdpar_unsupported()
  ret i64 %t
}

define internal i32 @pong(i32 %n) {
  call void @device_log(i32 %n)
  %r = call i32 @ping(i32 %n)
  ret i32 %r
}

declare i64 @host_clock__hipstdpar_unsupported()
declare void @device_log(i32)

define amdgpu_kernel void @rally(ptr addrspace(1) %out, i32 %n) {
  %r = call i32 @ping(i32 %n)
  store i32 %r, ptr addrspace(1) %out
  ret void
}

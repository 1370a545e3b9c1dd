; PASS: select-accelerator-code
; TARGET: gfx90a
; CHECK-NOT: {{@host_|poison}}
; CHECK: define {{.*}}@twice(
; CHECK-NOT: {{@host_|poison}}
; CHECK: define {{.*}}@negate(
; CHECK-NOT: {{@host_|poison}}
; CHECK: define {{.*}}@square(
; CHECK-NOT: {{@host_|poison}}
; CHECK: define {{.*}}@apply(
; CHECK-NOT: {{@host_|poison}}
; CHECK: define {{.*}}amdgpu_kernel void @dispatch(
; CHECK-NOT: {{@host_|poison}}
;
; Functions that live code names as values (directly or through a constant table)
; stay. One whose address only dead code takes goes.

target triple = "amdgcn-amd-amdhsa"

@operations = internal unnamed_addr addrspace(4) constant [2 x ptr] [ptr @twice, ptr @negate]

define internal i32 @twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define internal i32 @negate(i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}

define internal i32 @square(i32 %x) {
  %r = mul i32 %x, %x
  ret i32 %r
}

define internal i32 @host_op(i32 %x) {
  ret i32 %x
}

define i32 @apply(ptr %op, i32 %x) {
  %r = call i32 %op(i32 %x)
  ret i32 %r
}

define i32 @host_main() {
  %r = call i32 @apply(ptr @host_op, i32 1)
  ret i32 %r
}

define amdgpu_kernel void @dispatch(ptr addrspace(1) %out, i32 %which) {
  %slot = getelementptr inbounds ptr, ptr addrspace(4) @operations, i32 %which
  %op = load ptr, ptr addrspace(4) %slot
  %a = call i32 %op(i32 7)
  %b = call i32 @apply(ptr @square, i32 %a)
  store i32 %b, ptr addrspace(1) %out
  ret void
}

; PASS: promote-alloca
; TARGET: gfx90a
; CHECK-NOT: {{= alloca |addrspace\(3\)}}
; CHECK: define {{.*}}@in_kernel(
; CHECK-NOT: {{= alloca |addrspace\(3\)}}
; CHECK: store i32 {{.*}}, ptr addrspace(1)
; CHECK-NOT: {{= alloca |addrspace\(3\)}}
; CHECK: define {{.*}}@in_helper(
; CHECK-NOT: {{= alloca |addrspace\(3\)}}
; CHECK: store i32 {{.*}}, ptr addrspace(1)
; CHECK-NOT: {{= alloca |addrspace\(3\)}}
;
; A small array with run-time indices goes to registers, in kernels and in plain functions.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @in_kernel(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %buf = alloca [4 x i32], align 4, addrspace(5)
  %w = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define void @in_helper(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %buf = alloca [4 x i32], align 4, addrspace(5)
  %w = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

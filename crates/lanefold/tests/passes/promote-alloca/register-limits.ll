; PASS: promote-alloca
; TARGET: gfx90a
; REMARKS
; STDERR: 'a' (68 bytes) stays in scratch
; STDERR: not in registers: it needs 17 registers, and one array may have 16
; STDERR: not in registers: it needs 9 registers, and 8 are left for arrays
; STDERR: not in LDS: a local pointer parameter may claim all of LDS
;
; A vector has at most 32 registers, and all together a quarter of those available.
; The local parameter keeps LDS out of it.

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define {{.*}}@largest(
; CHECK-NOT: alloca
; CHECK: <32 x i32>
define amdgpu_kernel void @largest(ptr addrspace(1) %out, i32 %i, i32 %j, ptr addrspace(3) %tile) {
  %a = alloca [32 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@lowered(
; CHECK: = alloca
define amdgpu_kernel void @lowered(ptr addrspace(1) %out, i32 %i, i32 %j, ptr addrspace(3) %tile) "amdgpu-promote-alloca-to-vector-max-regs"="16" {
  %a = alloca [17 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@raised(
; CHECK-NOT: alloca
; CHECK: <64 x i32>
define amdgpu_kernel void @raised(ptr addrspace(1) %out, i32 %i, i32 %j, ptr addrspace(3) %tile) "amdgpu-promote-alloca-to-vector-max-regs"="64" "amdgpu-flat-work-group-size"="1,256" {
  %a = alloca [64 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; Eight waves leave 64 registers.
; CHECK-LABEL: define {{.*}}@many_waves(
; CHECK: = alloca
define amdgpu_kernel void @many_waves(ptr addrspace(1) %out, i32 %i, i32 %j, ptr addrspace(3) %tile) "amdgpu-waves-per-eu"="8" {
  %a = alloca [17 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@callee_fits(
; CHECK-NOT: alloca
; CHECK: <8 x i32>
define void @callee_fits(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [8 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@callee_over(
; CHECK: = alloca
define void @callee_over(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [9 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@callee_to_be_inlined(
; CHECK-NOT: alloca
; CHECK: <32 x i32>
define void @callee_to_be_inlined(ptr addrspace(1) %out, i32 %i, i32 %j) alwaysinline {
  %a = alloca [32 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@four_scalars_always_fit(
; CHECK-NOT: alloca
; CHECK: <4 x i64>
define void @four_scalars_always_fit(ptr addrspace(1) %out, i32 %i, i32 %j, i64 %x) "amdgpu-promote-alloca-to-vector-max-regs"="1" {
  %a = alloca [4 x i64], addrspace(5)
  %a.w = getelementptr inbounds i64, ptr addrspace(5) %a, i32 %i
  store i64 %x, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i64, ptr addrspace(5) %a, i32 %j
  %a.v = load i64, ptr addrspace(5) %a.r
  store i64 %a.v, ptr addrspace(1) %out
  ret void
}

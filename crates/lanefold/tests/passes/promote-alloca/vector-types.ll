; PASS: promote-alloca
; TARGET: gfx90a
; LLC
;
; Nested arrays, vectors and uniform structs flatten, and the elements keep their type.

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define {{.*}}@nested(
; CHECK-NOT: alloca
; CHECK: insertelement <6 x i32> undef, i32 %j, i32 %i
; CHECK: extractelement <6 x i32> {{.*}}, i32 %j
define amdgpu_kernel void @nested(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [2 x [3 x i32]], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@vectors(
; CHECK-NOT: alloca
; CHECK: extractelement <8 x float>
define amdgpu_kernel void @vectors(ptr addrspace(1) %out, i32 %i, i32 %j, float %x) {
  %a = alloca [2 x <4 x float>], addrspace(5)
  %a.w = getelementptr inbounds float, ptr addrspace(5) %a, i32 %i
  store float %x, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds float, ptr addrspace(5) %a, i32 %j
  %a.v = load float, ptr addrspace(5) %a.r
  store float %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@uniform_struct(
; CHECK-NOT: alloca
; CHECK: extractelement <4 x i16>
define amdgpu_kernel void @uniform_struct(ptr addrspace(1) %out, i32 %i, i32 %j, i16 %x) {
  %a = alloca { [2 x i16], i16, i16 }, addrspace(5)
  %a.w = getelementptr inbounds i16, ptr addrspace(5) %a, i32 %i
  store i16 %x, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i16, ptr addrspace(5) %a, i32 %j
  %a.v = load i16, ptr addrspace(5) %a.r
  store i16 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@counted(
; CHECK-NOT: alloca
; CHECK: extractelement <5 x i32>
define amdgpu_kernel void @counted(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca i32, i32 5, addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@pointers(
; CHECK-NOT: {{alloca|ptrtoint}}
; CHECK: extractelement <4 x ptr addrspace(1)>
define amdgpu_kernel void @pointers(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [4 x ptr addrspace(1)], addrspace(5)
  %a.w = getelementptr inbounds ptr addrspace(1), ptr addrspace(5) %a, i32 %i
  store ptr addrspace(1) %out, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds ptr addrspace(1), ptr addrspace(5) %a, i32 %j
  %a.v = load ptr addrspace(1), ptr addrspace(5) %a.r
  store ptr addrspace(1) %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@descriptors(
; CHECK-NOT: {{alloca|ptrtoint}}
; CHECK: select
define amdgpu_kernel void @descriptors(ptr addrspace(1) %out, i32 %i, i32 %j, ptr addrspace(8) %x) {
  %a = alloca [3 x ptr addrspace(8)], addrspace(5)
  %a.w = getelementptr inbounds ptr addrspace(8), ptr addrspace(5) %a, i32 %i
  store ptr addrspace(8) %x, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds ptr addrspace(8), ptr addrspace(5) %a, i32 %j
  %a.v = load ptr addrspace(8), ptr addrspace(5) %a.r
  store ptr addrspace(8) %a.v, ptr addrspace(1) %out
  ret void
}

; An i1 fills no byte, so there is no vector with the same layout.
; CHECK-LABEL: define {{.*}}@booleans(
; CHECK: = alloca
define void @booleans(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [4 x i1], addrspace(5)
  %a.w = getelementptr inbounds i1, ptr addrspace(5) %a, i32 %i
  store i1 true, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i1, ptr addrspace(5) %a, i32 %j
  %a.v = load i1, ptr addrspace(5) %a.r
  store i1 %a.v, ptr addrspace(1) %out
  ret void
}

; PASS: promote-alloca
; TARGET: gfx90a
;
; What counts is the byte offset, however it is spelled.

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define {{.*}}@bytes_and_chains(
; CHECK-NOT: alloca
; CHECK: [[SCALED:%.*]] = ashr i32 %bytes, 2
; CHECK: [[SUM:%.*]] = add i32 [[SCALED]], %j
; CHECK: insertelement <9 x i32> undef, i32 7, i32 [[SUM]]
define amdgpu_kernel void @bytes_and_chains(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [8 x i32], addrspace(5)
  %bytes = shl i32 %i, 2
  %p = getelementptr inbounds i8, ptr addrspace(5) %a, i32 %bytes
  %q = getelementptr inbounds float, ptr addrspace(5) %p, i32 %j
  %flat = addrspacecast ptr addrspace(5) %q to ptr
  store i32 7, ptr %flat
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; Without inbounds, an index of 2^30 is the same address as an index of 0.
; CHECK-LABEL: define {{.*}}@wrapping(
; CHECK: [[ROW:%.*]] = and i32 %i, 1073741823
; CHECK: extractelement <4 x i32> {{.*}}, i32 [[ROW]]
define amdgpu_kernel void @wrapping(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [4 x i32], addrspace(5)
  store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr addrspace(5) %a
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@whole_array(
; CHECK: [[SECOND:%.*]] = extractelement <2 x i32> {{.*}}, i32 1
; CHECK: insertvalue [2 x i32] {{.*}}, i32 [[SECOND]], 1
define amdgpu_kernel void @whole_array(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [2 x i32], addrspace(5)
  store <2 x i32> <i32 5, i32 6>, ptr addrspace(5) %a
  %v = load [2 x i32], ptr addrspace(5) %a
  store [2 x i32] %v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@index_from_itself(
; CHECK: [[INDEX:%.*]] = extractelement <4 x i32> [[ALL:%.*]], i32 %i
; CHECK: extractelement <4 x i32> [[ALL]], i32 [[INDEX]]
define amdgpu_kernel void @index_from_itself(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [4 x i32], addrspace(5)
  store <4 x i32> <i32 3, i32 0, i32 1, i32 2>, ptr addrspace(5) %a
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  %index = load i32, ptr addrspace(5) %p
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %index
  %v = load i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; A wide read at a run-time index is one extraction from each column.
; CHECK-LABEL: define {{.*}}@columns(
; CHECK-COUNT-2: extractelement <9 x i32> {{.*}}, i32 %j
define amdgpu_kernel void @columns(ptr addrspace(1) %out, i32 %i, i32 %j, <2 x i32> %x) {
  %a = alloca [6 x <2 x i32>], addrspace(5)
  %a.w = getelementptr inbounds <2 x i32>, ptr addrspace(5) %a, i32 %i
  store <2 x i32> %x, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds <2 x i32>, ptr addrspace(5) %a, i32 %j
  %a.v = load <2 x i32>, ptr addrspace(5) %a.r
  store <2 x i32> %a.v, ptr addrspace(1) %out
  ret void
}

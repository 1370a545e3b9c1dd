; PASS: promote-alloca
; TARGET: gfx90a
; REMARKS
; STDERR: not in LDS: a work-group needs 33024 bytes for it, and 32768 are left
; STDERR: not in LDS: a work-group needs 274877906944 bytes for it
; STDERR: not in LDS: 25600 bytes for a work-group would lower occupancy from 8 to 1
; STDERR: not in LDS: the kernel's LDS has already been laid out
;
; The budget is the limit, less what callees need and what earlier arrays took.

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [32768 x i8] poison
@placed = internal addrspace(3) global i32 poison, !absolute_symbol !{i32 0, i32 1}

define void @uses_tile() {
  store i8 0, ptr addrspace(3) @tile
  ret void
}

; CHECK-LABEL: define {{.*}}@fits_exactly(
; CHECK-NOT: alloca
; CHECK: ret void
define amdgpu_kernel void @fits_exactly(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %a = alloca [128 x i32], addrspace(5)
  call void @uses_tile()
  call void @uses_tile()
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@one_word_over(
; CHECK: = alloca
define amdgpu_kernel void @one_word_over(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %a = alloca [129 x i32], addrspace(5)
  call void @uses_tile()
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@second_is_left(
; CHECK-NOT: %a = alloca
; CHECK: %b = alloca
define amdgpu_kernel void @second_is_left(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %a = alloca [200 x i32], addrspace(5)
  %b = alloca [100 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  %b.w = getelementptr inbounds i32, ptr addrspace(5) %b, i32 %i
  store i32 %j, ptr addrspace(5) %b.w
  %b.r = getelementptr inbounds i32, ptr addrspace(5) %b, i32 %j
  %b.v = load i32, ptr addrspace(5) %b.r
  store i32 %b.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@cost_wraps_at_32_bits(
; CHECK: = alloca
define amdgpu_kernel void @cost_wraps_at_32_bits(ptr addrspace(1) %out, i32 %i, i32 %j) "amdgpu-waves-per-eu"="1,1" {
  %a = alloca [67108864 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@keeps_its_occupancy(
; CHECK: = alloca
define amdgpu_kernel void @keeps_its_occupancy(ptr addrspace(1) %out, i32 %i, i32 %j) "amdgpu-flat-work-group-size"="64,64" {
  %a = alloca [100 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@already_lowered(
; CHECK: = alloca
define amdgpu_kernel void @already_lowered(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %a = alloca [100 x i32], addrspace(5)
  store i32 0, ptr addrspace(3) @placed
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" }

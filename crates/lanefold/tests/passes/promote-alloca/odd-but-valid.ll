; PASS: promote-alloca
; TARGET: gfx90a
; CHECK-NOT: = alloca
;
; Empty arrays, accesses out of bounds, undefined pointers and unreachable cycles.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @registers(ptr addrspace(1) %out, i32 %i, i1 %c) {
entry:
  %empty = alloca [0 x i32], addrspace(5)
  %a = alloca [4 x i32], addrspace(5)
  %nothing = load {}, ptr addrspace(5) %empty
  %beyond = getelementptr i32, ptr addrspace(5) %a, i32 4000
  store i32 1, ptr addrspace(5) %beyond
  %before = getelementptr i32, ptr addrspace(5) %a, i128 -1
  %maybe = select i1 %c, ptr addrspace(5) %before, ptr addrspace(5) undef
  %frozen = freeze ptr addrspace(5) %maybe
  switch i32 %i, label %join [i32 0, label %join]
dead:
  %loop = select i1 %c, ptr addrspace(5) %a, ptr addrspace(5) %step
  %step = getelementptr i32, ptr addrspace(5) %loop, i32 1
  store i32 2, ptr addrspace(5) %step
  br label %join
join:
  %p = phi ptr addrspace(5) [%frozen, %entry], [%frozen, %entry], [%step, %dead]
  %v = load i32, ptr addrspace(5) %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @0(ptr addrspace(1) %out, i32 %i, i1 %c) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
entry:
  %0 = alloca [100 x i32], addrspace(5)
  switch i32 %i, label %join [i32 0, label %join]
dead:
  %loop = select i1 %c, ptr addrspace(5) %0, ptr addrspace(5) %step
  %step = getelementptr i32, ptr addrspace(5) %loop, i32 1
  br label %join
join:
  %p = phi ptr addrspace(5) [%0, %entry], [%0, %entry], [%step, %dead], [poison, %join]
  store i32 %i, ptr addrspace(5) %p
  br i1 %c, label %join, label %done
done:
  ret void
}

; PASS: promote-alloca
; TARGET: gfx90a
; UNCHANGED
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: define {{.*}}@stored(
; CHECK-NOT: {{^define }}
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: = alloca
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: define {{.*}}@passed(
; CHECK-NOT: {{^define }}
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: = alloca
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: define {{.*}}@as_integer(
; CHECK-NOT: {{^define }}
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: = alloca
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: define {{.*}}@is_volatile(
; CHECK-NOT: {{^define }}
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: = alloca
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: define {{.*}}@merged(
; CHECK-NOT: {{^define }}
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: = alloca
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: define {{.*}}@sized_at_run_time(
; CHECK-NOT: {{^define }}
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
; CHECK: = alloca
; CHECK-NOT: {{addrspace\(3\)|@inspect\.}}
;
; Escaping addresses, a volatile access, a merge with a foreign pointer and a run-time size
; all keep the array in private memory. No new callee is invented.

target triple = "amdgcn-amd-amdhsa"

declare void @inspect(ptr addrspace(5))

define amdgpu_kernel void @stored(ptr addrspace(1) %out, i32 %i, i32 %j, ptr addrspace(1) %leak) #0 {
  %buf = alloca [4 x i32], align 4, addrspace(5)
  store ptr addrspace(5) %buf, ptr addrspace(1) %leak
  call void @inspect(ptr addrspace(5) null)
  %w = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @passed(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %buf = alloca [4 x i32], align 4, addrspace(5)
  call void @inspect(ptr addrspace(5) %buf)
  %w = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @as_integer(ptr addrspace(1) %out, i32 %i, i32 %j, ptr addrspace(1) %leak) #0 {
  %buf = alloca [4 x i32], align 4, addrspace(5)
  %n = ptrtoint ptr addrspace(5) %buf to i32
  store i32 %n, ptr addrspace(1) %leak
  %w = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @is_volatile(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %buf = alloca [4 x i32], align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %buf
  %w = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @merged(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %buf = alloca [4 x i32], align 4, addrspace(5)
  %other = call ptr addrspace(5) @foreign()
  %c = icmp eq i32 %i, %j
  %p = select i1 %c, ptr addrspace(5) %buf, ptr addrspace(5) %other
  store i32 1, ptr addrspace(5) %p
  %w = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @sized_at_run_time(ptr addrspace(1) %out, i32 %i, i32 %j, i32 %n) #0 {
  %buf = alloca [4 x i32], i32 %n, align 4, addrspace(5)
  %w = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %i
  store i32 %j, ptr addrspace(5) %w
  %r = getelementptr inbounds [4 x i32], ptr addrspace(5) %buf, i32 0, i32 %j
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}

declare ptr addrspace(5) @foreign()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" }

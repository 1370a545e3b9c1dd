; PASS: promote-alloca
; TARGET: gfx90a
; LLC
;
; The fields that a callee uses are copied in and out, where nothing can notice.

target triple = "amdgcn-amd-amdhsa"

define internal i32 @scale(i32 %x, ptr addrspace(5) %p) noinline {
  %factor.at = getelementptr inbounds i8, ptr addrspace(5) %p, i32 8
  %factor = load i32, ptr addrspace(5) %factor.at
  %product = mul i32 %x, %factor
  store i32 %product, ptr addrspace(5) %p
  ret i32 %factor
}

; CHECK-LABEL: define internal void @aliased(ptr addrspace(5) %to, ptr addrspace(5) %from)
define internal void @aliased(ptr addrspace(5) %to, ptr addrspace(5) %from) noinline {
  store i32 1, ptr addrspace(5) %to
  %v = load i32, ptr addrspace(5) %from
  store i32 %v, ptr addrspace(1) null
  ret void
}

; CHECK-LABEL: define internal void @watched(ptr addrspace(5) %p)
define internal void @watched(ptr addrspace(5) %p) noinline {
  store i32 1, ptr addrspace(5) %p
  call void @watch()
  ret void
}

; CHECK-LABEL: define void @exported(ptr addrspace(5) %p)
define void @exported(ptr addrspace(5) %p) noinline {
  store i32 1, ptr addrspace(5) %p
  ret void
}

declare void @watch()

; CHECK-LABEL: define {{.*}}@frees(
; CHECK-NOT: alloca
; CHECK: [[BOTH:%.*]] = call { i32, i32 } @scale(i32 %i, i32 undef, i32 %j)
; CHECK-DAG: [[PRODUCT:%.*]] = extractvalue { i32, i32 } [[BOTH]], 0
; CHECK-DAG: [[RESULT:%.*]] = extractvalue { i32, i32 } [[BOTH]], 1
; CHECK: add i32 [[RESULT]], [[PRODUCT]]
define amdgpu_kernel void @frees(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca { i32, float, i32, [6 x i16] }, addrspace(5)
  %factor = getelementptr inbounds i8, ptr addrspace(5) %a, i32 8
  store i32 %j, ptr addrspace(5) %factor
  %result = call i32 @scale(i32 %i, ptr addrspace(5) %a)
  %product = load i32, ptr addrspace(5) %a
  %sum = add i32 %result, %product
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@keeps(
; CHECK-COUNT-3: = alloca
define amdgpu_kernel void @keeps(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca i32, addrspace(5)
  %b = alloca i32, addrspace(5)
  %c = alloca i32, addrspace(5)
  call void @aliased(ptr addrspace(5) %a, ptr addrspace(5) %a)
  store ptr addrspace(5) %b, ptr addrspace(1) %out
  call void @watched(ptr addrspace(5) %b)
  call void @exported(ptr addrspace(5) %c)
  ret void
}

; CHECK-LABEL: define internal { i32, i32 } @scale(i32 %x, i32 %0, i32 %1)
; CHECK-NEXT: %product = mul i32 %x, %1
; CHECK-NEXT: [[FIRST:%.*]] = insertvalue { i32, i32 } poison, i32 %product, 0
; CHECK-NEXT: insertvalue { i32, i32 } [[FIRST]], i32 %1, 1

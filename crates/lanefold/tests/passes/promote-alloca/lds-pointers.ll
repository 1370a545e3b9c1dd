; PASS: promote-alloca
; TARGET: gfx90a
; LLC
; CHECK: @copies.a = internal unnamed_addr addrspace(3) global [64 x [416 x i8]] poison, align 32
; CHECK: @null.a = internal unnamed_addr addrspace(3) global <{ [4 x i8], [100 x [64 x i32]] }> poison
;
; Derived pointers are rebuilt in LDS, and intrinsics are called with them.

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define {{.*}}@copies(
; CHECK-NOT: {{addrspace\(5\)|lifetime}}
; CHECK: [[SLICE:%.*]] = getelementptr inbounds [416 x i8], ptr addrspace(3) @copies.a
; CHECK: [[INNER:%.*]] = getelementptr i8, ptr addrspace(3) [[SLICE]], i32 8
; CHECK: @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 32 [[SLICE]], ptr addrspace(1) %out, i32 %i, i1 false)
; CHECK: @llvm.memmove.p3.p3.i32(ptr addrspace(3) [[INNER]], ptr addrspace(3) [[SLICE]], i32 %j, i1 false)
; CHECK: @llvm.memset.p3.i32(ptr addrspace(3) [[INNER]], i8 0, i32 4, i1 false)
; CHECK: @llvm.objectsize.i32.p3(ptr addrspace(3) [[INNER]],
; CHECK: [[SAME:%.*]] = call ptr addrspace(3) @llvm.strip.invariant.group.p3(ptr addrspace(3) [[INNER]])
; CHECK: atomicrmw add ptr addrspace(3) [[SAME]]
; CHECK-NOT: {{addrspace\(5\)|lifetime}}
; CHECK: ret void
define amdgpu_kernel void @copies(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %a = alloca [100 x i32], align 32, addrspace(5)
  call void @llvm.lifetime.start(ptr addrspace(5) %a)
  %inner = getelementptr inbounds i8, ptr addrspace(5) %a, i32 8
  call void @llvm.memcpy(ptr addrspace(5) align 32 %a, ptr addrspace(1) %out, i32 %i, i1 false)
  call void @llvm.memmove(ptr addrspace(5) %inner, ptr addrspace(5) %a, i32 %j, i1 false)
  call void @llvm.memset(ptr addrspace(5) %inner, i8 0, i32 4, i1 false)
  %size = call i32 @llvm.objectsize(ptr addrspace(5) %inner, i1 false, i1 false, i1 false)
  %same = call ptr addrspace(5) @llvm.strip.invariant.group(ptr addrspace(5) %inner)
  %flat = addrspacecast ptr addrspace(5) %same to ptr
  %old = atomicrmw add ptr %flat, i32 %size monotonic
  call void @llvm.lifetime.end(ptr addrspace(5) %a)
  ret void
}

; The margin in front of the slices keeps them off address 0.
; CHECK-LABEL: define {{.*}}@null(
; CHECK: [[MAYBE:%.*]] = select i1 %some, ptr addrspace(3) {{.*}}, ptr addrspace(3) null
; CHECK: icmp eq ptr addrspace(3) [[MAYBE]], null
define amdgpu_kernel void @null(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %a = alloca [100 x i32], addrspace(5)
  %some = icmp ne i32 %i, 0
  %maybe = select i1 %some, ptr addrspace(5) %a, ptr addrspace(5) null
  %none = icmp eq ptr addrspace(5) %maybe, null
  store i1 %none, ptr addrspace(1) %out
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; Interleaved, the words of one value lie a row of 64 work-items apart.
; CHECK-LABEL: define {{.*}}@wide(
; CHECK: store i32 {{.*}}, ptr addrspace(3) [[LOW:%.*]], align 4
; CHECK: [[HIGH:%.*]] = getelementptr i8, ptr addrspace(3) [[LOW]], i32 256
; CHECK: store i32 {{.*}}, ptr addrspace(3) [[HIGH]], align 4
define amdgpu_kernel void @wide(ptr addrspace(1) %out, i32 %i, i32 %j, i64 %x) #0 {
  %a = alloca [50 x i64], addrspace(5)
  %a.w = getelementptr inbounds i64, ptr addrspace(5) %a, i32 %i
  store i64 %x, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i64, ptr addrspace(5) %a, i32 %j
  %a.v = load i64, ptr addrspace(5) %a.r
  store i64 %a.v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" }

; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK-NOT: {{^@(v|0|second|llvm.compiler.used) }}
; CHECK: @llvm.used = {{.*}} [1 x ptr] [ptr @helper]
; CHECK-LABEL: define ptr @helper(
; CHECK: [[V:%.*]] = inttoptr
; CHECK-NEXT: [[FIELD:%.*]] = getelementptr i8, ptr addrspace(3) [[V]], i32 4
; CHECK-NEXT: [[FLAT:%.*]] = addrspacecast ptr addrspace(3) [[FIELD]] to ptr
; CHECK-NEXT: switch
; CHECK: phi ptr [ [[FLAT]], %entry ], [ [[FLAT]], %entry ], [ null, %other ]
; CHECK: insertelement <2 x ptr addrspace(3)> zeroinitializer, ptr addrspace(3) [[V]], i32 1
; CHECK-LABEL: @a(
; CHECK: store i32 ptrtoint (ptr addrspace(3) {{.*}}@llvm.amdgcn.kernel.a.lds
;
; Uses count within constants and through aliases, and calls through aliases, with another type and
; in cycles. A listed variable is not thereby used, and one with no name is like any other.

target triple = "amdgcn-amd-amdhsa"

@v = addrspace(3) global [2 x i32] poison
@0 = addrspace(3) global [4 x i32] poison, align 16
@listed = addrspace(3) global [99 x i32] poison
@second = alias i32, getelementptr (i8, ptr addrspace(3) @v, i32 4)
@other_name = alias ptr (i32), ptr @helper
@llvm.used = appending global [2 x ptr] [ptr addrspacecast (ptr addrspace(3) @v to ptr), ptr @helper], section "llvm.metadata"
@llvm.compiler.used = appending global [2 x ptr addrspace(3)] [ptr addrspace(3) @listed, ptr addrspace(3) @second], section "llvm.metadata"

define ptr @helper(i32 %n) {
entry:
  switch i32 %n, label %other [ i32 0, label %join
                                i32 1, label %join ]
other:
  call void @back()
  br label %join
join:
  %p = phi ptr [ addrspacecast (ptr addrspace(3) @second to ptr), %entry ],
               [ addrspacecast (ptr addrspace(3) @second to ptr), %entry ], [ null, %other ]
  store <2 x ptr addrspace(3)> <ptr addrspace(3) null, ptr addrspace(3) @v>, ptr %p
  ret ptr %p
}

define void @back() {
  call ptr @other_name(i32 0)
  ret void
}

define amdgpu_kernel void @a() {
  store i32 ptrtoint (ptr addrspace(3) @v to i32), ptr addrspace(3) @0
  call void @back()
  ret void
}

define amdgpu_kernel void @b() {
  call void @helper()
  ret void
}

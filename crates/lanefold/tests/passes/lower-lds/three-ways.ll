; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK: @llvm.amdgcn.module.lds = internal addrspace(3) global <{ [4 x i32] }> poison, align 16, !absolute_symbol ![[AT0:[0-9]+]]
; CHECK: @llvm.amdgcn.lds.offset.table = internal addrspace(4) constant [2 x [1 x i32]] {{\[}}[1 x i32] [i32 80], [1 x i32] [i32 16]]
; CHECK: @llvm.amdgcn.kernel.a.lds = {{.*}} <{ [16 x i32], [8 x i32] }> poison, align 16, !absolute_symbol ![[AT16:[0-9]+]]
; CHECK-LABEL: define void @uses_common() #0
; CHECK-NEXT: store i32 1, ptr addrspace(3) @llvm.amdgcn.module.lds
; CHECK-LABEL: define void @uses_single() {
; CHECK-NEXT: store i32 2, ptr addrspace(3) @llvm.amdgcn.kernel.a.lds
; CHECK-LABEL: define void @uses_pair() {
; CHECK-NEXT: [[ROW:%.*]] = call i32 @llvm.amdgcn.lds.kernel.id()
; CHECK-NEXT: [[ENTRY:%.*]] = getelementptr {{.*}} @llvm.amdgcn.lds.offset.table, i32 0, i32 [[ROW]], i32 0
; CHECK-NEXT: [[OFFSET:%.*]] = load i32, ptr addrspace(4) [[ENTRY]]
; CHECK-NEXT: [[ADDRESS:%.*]] = inttoptr i32 [[OFFSET]] to ptr addrspace(3)
; CHECK-NEXT: store i32 3, ptr addrspace(3) [[ADDRESS]]
; CHECK: @a() #[[A:[0-9]+]] !llvm.amdgcn.lds.kernel.id ![[ROW0:[0-9]+]]
; CHECK-NEXT: call void @llvm.donothing() [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.module.lds) ]
; CHECK-NEXT: call void @llvm.donothing() [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.kernel.a.lds) ]
; CHECK: call void @uses_pair(){{$}}
; CHECK: @b() #[[B:[0-9]+]] !llvm.amdgcn.lds.kernel.id ![[ROW1:[0-9]+]]
; CHECK: @c() #[[C:[0-9]+]] {
; CHECK: @none() {
; CHECK-DAG: attributes #0 = { noinline }
; CHECK-DAG: attributes #[[A]] = { "amdgpu-lds-size"="112" }
; CHECK-DAG: attributes #[[B]] = { "amdgpu-lds-size"="48" }
; CHECK-DAG: attributes #[[C]] = { "amdgpu-lds-size"="16" "amdgpu-no-lds-kernel-id" }
; CHECK-DAG: ![[AT0]] = !{i32 0, i32 1}
; CHECK-DAG: ![[AT16]] = !{i32 16, i32 17}
; CHECK-DAG: ![[ROW0]] = !{i32 0}
; CHECK-DAG: ![[ROW1]] = !{i32 1}
; ASM: .amdhsa_group_segment_fixed_size 112
; ASM: .amdhsa_group_segment_fixed_size 48
; ASM: .amdhsa_group_segment_fixed_size 16
; ASM: .amdhsa_group_segment_fixed_size 0
;
; A function finds a variable in the module part, in its one kernel's part, or through the table.
; Only kernels with a row, and what they reach, lose the promise about the kernel id.

target triple = "amdgcn-amd-amdhsa"

@common = internal addrspace(3) global [4 x i32] poison
@single = internal addrspace(3) global [16 x i32] poison
@pair = internal addrspace(3) global [8 x i32] poison

define void @uses_common() noinline "amdgpu-no-lds-kernel-id" {
  store i32 1, ptr addrspace(3) @common
  ret void
}

define void @uses_single() {
  store i32 2, ptr addrspace(3) @single
  ret void
}

define void @uses_pair() "amdgpu-no-lds-kernel-id" {
  store i32 3, ptr addrspace(3) @pair
  ret void
}

define amdgpu_kernel void @a() "amdgpu-no-lds-kernel-id" {
  call void @uses_common()
  call void @uses_single()
  call void @uses_pair() "amdgpu-no-lds-kernel-id"
  ret void
}

define spir_kernel void @b() {
  call void @uses_common()
  call void @uses_pair()
  ret void
}

define amdgpu_kernel void @c() "amdgpu-no-lds-kernel-id" {
  call void @uses_common()
  ret void
}

define amdgpu_kernel void @none() {
  ret void
}

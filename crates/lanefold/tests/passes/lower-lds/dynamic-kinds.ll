; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK: @plain = external addrspace(3) global [0 x i8], align 8
; CHECK-NOT: {{^@(sized|empty) }}
; CHECK: @llvm.amdgcn.dynlds.offset.table = internal addrspace(4) constant [2 x i32] [i32 32, i32 0]
; CHECK: @llvm.amdgcn.calls.dynlds = external addrspace(3) global [0 x i8], align 32, !absolute_symbol
; CHECK: define void @helper(
; CHECK: getelementptr [2 x i32], ptr addrspace(4) @llvm.amdgcn.dynlds.offset.table
; CHECK: @calls() #[[CALLS:[0-9]+]] !llvm.amdgcn.lds.kernel.id
; CHECK-NEXT: "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.calls.dynlds)
; CHECK: store i8 1, ptr addrspace(3) @llvm.amdgcn.calls.dynlds
; CHECK: @no_frame() !llvm.amdgcn.lds.kernel.id
; CHECK: @alone() #[[ALONE:[0-9]+]] {
; CHECK: store i8 1, ptr addrspace(3) @plain
; CHECK: @odd() #[[CALLS]] {
; CHECK-COUNT-2: store i8 1, ptr addrspace(3) @llvm.amdgcn.odd.dynlds
; CHECK-DAG: attributes #[[CALLS]] = { "amdgpu-lds-size"="32,32" }
; CHECK-DAG: attributes #[[ALONE]] = { "amdgpu-lds-size"="2" }
; ASM: .amdhsa_group_segment_fixed_size 32
; ASM: .amdhsa_group_segment_fixed_size 0
; ASM: .amdhsa_group_segment_fixed_size 8
; ASM: .amdhsa_group_segment_fixed_size 32
;
; All dynamic variables of a kernel share one address, at the largest of their alignments. The back
; end is left only the kind that it knows, and only where no callee is concerned.

target triple = "amdgcn-amd-amdhsa"

@fixed = addrspace(3) global i16 poison
@plain = external addrspace(3) global [0 x i8], align 8
@sized = external addrspace(3) global i32
@empty = internal addrspace(3) global [0 x i8] poison, align 32

define void @helper() {
  store i8 1, ptr addrspace(3) @plain
  ret void
}

define amdgpu_kernel void @calls() {
  store i16 1, ptr addrspace(3) @fixed
  store i8 1, ptr addrspace(3) @empty
  call void @helper()
  ret void
}

define amdgpu_kernel void @no_frame() {
  call void @helper()
  ret void
}

define amdgpu_kernel void @alone() {
  store i16 1, ptr addrspace(3) @fixed
  store i8 1, ptr addrspace(3) @plain
  ret void
}

define amdgpu_kernel void @odd() {
  store i16 1, ptr addrspace(3) @fixed
  store i8 1, ptr addrspace(3) @sized
  store i8 1, ptr addrspace(3) @empty
  ret void
}

; PASS: promote-alloca
; TARGET: sm_90
; REMARKS
; LLC
;
; Allocas are generic, and may be seen through casts to local memory. Copies are cut into words, so
; that the slices are still interleaved, and a table of constants goes to global memory.

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; CHECK: @table.squares = private unnamed_addr addrspace(1) constant

; CHECK-LABEL: @casts(
; CHECK-NOT: {{alloca|addrspace\(5\)|memcpy}}
; CHECK: icmp eq ptr addrspace(3) %{{.*}}, null
; ASM-NOT: .local
; DIAG: 'a' (64 bytes) moved to 4100 bytes of shared memory, interleaved
define ptx_kernel void @casts(ptr addrspace(1) %p, i32 %i, i1 %c) "nvvm.reqntid"="64" {
  %a = alloca [16 x i32], align 4
  call void @llvm.memcpy(ptr align 4 %a, ptr addrspace(1) align 4 %p, i64 64, i1 false)
  %local = addrspacecast ptr %a to ptr addrspace(5)
  %at = getelementptr inbounds i32, ptr addrspace(5) %local, i32 %i
  store i32 %i, ptr addrspace(5) %at
  %other = load i32, ptr addrspace(5) %at
  %next = getelementptr inbounds i32, ptr addrspace(5) %local, i32 %other
  %maybe = select i1 %c, ptr addrspace(5) %next, ptr addrspace(5) null
  %is_null = icmp eq ptr addrspace(5) %maybe, null
  %first = load i32, ptr %a
  %result = select i1 %is_null, i32 0, i32 %first
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @table(
; ASM-LABEL: .entry table
; ASM-NOT: .local
; ASM: ld.global.nc
; DIAG: 'squares' (32 bytes) moved to read-only global memory
define ptx_kernel void @table(ptr addrspace(1) %p, i32 %i) {
  %squares = alloca [8 x i32], align 32
  store <8 x i32> <i32 0, i32 1, i32 4, i32 9, i32 16, i32 25, i32 36, i32 49>, ptr %squares
  %at = getelementptr inbounds i32, ptr %squares, i32 %i
  %square = load i32, ptr %at
  store i32 %square, ptr addrspace(1) %p
  ret void
}

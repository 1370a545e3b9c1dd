; PASS: promote-alloca
; TARGET: sm_90
; REMARKS
; LLC
;
; Warps are given up for shared memory where that saves more cycles than the latency that they hide,
; or where the kernel says how many blocks are enough.

target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @differing(
; CHECK-NOT: alloca
; DIAG: 'differing' (512 bytes) moved to 32768 bytes of shared memory
; DIAG: that is worth a fall in occupancy from 64 warps to 12
define ptx_kernel void @differing(ptr addrspace(1) %p, i32 %i) "nvvm.maxntid"="64" {
  %differing = alloca [128 x i32]
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr addrspace(1) %p, i32 %t
  %far0 = load volatile i32, ptr addrspace(1) %mine
  %far1 = load volatile i32, ptr addrspace(1) %mine
  %far2 = load volatile i32, ptr addrspace(1) %mine
  %at = getelementptr inbounds i32, ptr %differing, i32 %far0
  %old = load i32, ptr %at
  store i32 %old, ptr addrspace(1) %p
  %new = load volatile i32, ptr addrspace(1) %p
  store i32 %new, ptr %at
  %first = load i32, ptr %differing
  store i32 %first, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @consents(
; CHECK-NOT: alloca
; DIAG: 'consents' (512 bytes) moved
define ptx_kernel void @consents(ptr addrspace(1) %p, i32 %i) "nvvm.maxntid"="64" "nvvm.minctasm"="6" {
  %consents = alloca [128 x i32]
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr addrspace(1) %p, i32 %t
  %far0 = load volatile i32, ptr addrspace(1) %mine
  %far1 = load volatile i32, ptr addrspace(1) %mine
  %far2 = load volatile i32, ptr addrspace(1) %mine
  %at = getelementptr inbounds i32, ptr %consents, i32 %i
  %old = load i32, ptr %at
  store i32 %old, ptr addrspace(1) %p
  %new = load volatile i32, ptr addrspace(1) %p
  store i32 %new, ptr %at
  %first = load i32, ptr %consents
  store i32 %first, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @uniform(
; CHECK: alloca
; DIAG: 'uniform' (512 bytes) stays
; DIAG: occupancy would fall from 64 warps to 12, which costs more than it gains
define ptx_kernel void @uniform(ptr addrspace(1) %p, i32 %i) "nvvm.maxntid"="64" {
  %uniform = alloca [128 x i32]
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr addrspace(1) %p, i32 %t
  %far0 = load volatile i32, ptr addrspace(1) %mine
  %far1 = load volatile i32, ptr addrspace(1) %mine
  %far2 = load volatile i32, ptr addrspace(1) %mine
  %at = getelementptr inbounds i32, ptr %uniform, i32 %i
  %old = load i32, ptr %at
  store i32 %old, ptr addrspace(1) %p
  %new = load volatile i32, ptr addrspace(1) %p
  store i32 %new, ptr %at
  %first = load i32, ptr %uniform
  store i32 %first, ptr addrspace(1) %p
  ret void
}

; DIAG: the kernel asks for 7 blocks on a multiprocessor, which would hold 6
define ptx_kernel void @insists(ptr addrspace(1) %p, i32 %i) "nvvm.maxntid"="64" "nvvm.minctasm"="7" {
  %insists = alloca [128 x i32]
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr inbounds i32, ptr %insists, i32 %t
  %old = load i32, ptr %at
  store i32 %old, ptr addrspace(1) %p
  %new = load volatile i32, ptr addrspace(1) %p
  store i32 %new, ptr %at
  %first = load i32, ptr %insists
  store i32 %first, ptr addrspace(1) %p
  ret void
}

; DIAG: occupancy would fall from 32 warps to 6
define ptx_kernel void @starved(ptr addrspace(1) %p, i32 %i) "nvvm.maxntid"="32" {
  %starved = alloca [256 x i32]
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr inbounds i32, ptr %starved, i32 %t
  %old = load i32, ptr %at
  store i32 %old, ptr addrspace(1) %p
  %new = load volatile i32, ptr addrspace(1) %p
  store i32 %new, ptr %at
  %first = load i32, ptr %starved
  store i32 %first, ptr addrspace(1) %p
  ret void
}

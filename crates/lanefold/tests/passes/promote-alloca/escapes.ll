; PASS: promote-alloca
; TARGET: gfx90a
; REMARKS
; UNCHANGED
; DIAG: 'returned' stays in scratch: its address is returned
; DIAG: 'compared' stays in scratch: its address is compared with another pointer
; DIAG: 'neighbour' stays in scratch: its address is compared with another pointer
; DIAG: 'cast' stays in scratch: its address is passed to 'inspect'
; DIAG: 'exchanged' stays in scratch: its address is stored
; DIAG: 'filled' stays in scratch: an access is volatile
; DIAG: 'spread' stays in scratch: its address has a use that cannot be followed
; DIAG: 'huge' stays in scratch: it is too large
; DIAG: 'late' stays in scratch: it is not allocated with a fixed size at the function's entry
;
; Each way for an address to get out of sight has its remark.

target triple = "amdgcn-amd-amdhsa"

declare void @inspect(ptr)

define ptr addrspace(5) @all(ptr addrspace(1) %out) {
  %returned = alloca [4 x i32], addrspace(5)
  %compared = alloca [4 x i32], addrspace(5)
  %neighbour = alloca [4 x i32], addrspace(5)
  %cast = alloca [4 x i32], addrspace(5)
  %exchanged = alloca [4 x i32], addrspace(5)
  %filled = alloca [4 x i32], addrspace(5)
  %spread = alloca [4 x i32], addrspace(5)
  %huge = alloca [4294967297 x i32], addrspace(5)
  %same = icmp eq ptr addrspace(5) %compared, %neighbour
  %flat = addrspacecast ptr addrspace(5) %cast to ptr
  call void @inspect(ptr %flat)
  %old = cmpxchg ptr addrspace(1) %out, ptr addrspace(5) null, ptr addrspace(5) %exchanged monotonic monotonic
  call void @llvm.memset(ptr addrspace(5) %filled, i8 0, i32 16, i1 true)
  %lanes = getelementptr i32, ptr addrspace(5) %spread, <2 x i32> <i32 0, i32 1>
  br label %next
next:
  %late = alloca [4 x i32], addrspace(5)
  ret ptr addrspace(5) %returned
}

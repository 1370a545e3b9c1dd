; PASS: promote-alloca
; TARGET: gfx90a
; CHECK-NOT: = alloca 
; CHECK: define {{.*}}@slide(
; CHECK-NOT: = alloca 
; CHECK: store i32 {{.*}}, ptr addrspace(1)
; CHECK-NOT: = alloca 
;
; Pointers into one array meet in a select and a comparison, and feed memmove.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @slide(ptr addrspace(1) %out, i32 %i, i32 %j) #0 {
  %window = alloca [48 x i32], align 4, addrspace(5)
  %a = getelementptr inbounds i32, ptr addrspace(5) %window, i32 %i
  %b = getelementptr inbounds i32, ptr addrspace(5) %window, i32 %j
  store i32 %i, ptr addrspace(5) %a
  store i32 %j, ptr addrspace(5) %b
  %one = getelementptr inbounds i8, ptr addrspace(5) %window, i32 4
  call void @llvm.memmove.p5.p5.i32(ptr addrspace(5) %window, ptr addrspace(5) %one, i32 188, i1 false)
  %before = icmp ult ptr addrspace(5) %a, %b
  %first = select i1 %before, ptr addrspace(5) %a, ptr addrspace(5) %b
  %v = load i32, ptr addrspace(5) %first
  store i32 %v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" }

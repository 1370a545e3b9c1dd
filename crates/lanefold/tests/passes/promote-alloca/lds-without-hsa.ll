; PASS: promote-alloca
; TARGET: tahiti
; LLC
;
; Only HSA has a dispatch packet.

target triple = "amdgcn--"

; CHECK-LABEL: define {{.*}}@mesa(
; CHECK-DAG: @llvm.amdgcn.workitem.id.x()
; CHECK-DAG: call range(i32 1, 65) i32 @llvm.r600.read.local.size.y()
; CHECK-DAG: @llvm.r600.read.local.size.z()
; CHECK-NOT: {{alloca|dispatch}}
define amdgpu_kernel void @mesa(ptr addrspace(1) %out, i32 %i, i32 %j) "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" {
  %a = alloca [100 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

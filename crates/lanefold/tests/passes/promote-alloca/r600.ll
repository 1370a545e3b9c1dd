; PASS: promote-alloca
;
; R600 has intrinsics of its own, and each function names its processor. Those before Evergreen
; have no LDS.

target triple = "r600--"

; CHECK-LABEL: define {{.*}}@evergreen(
; CHECK-DAG: @llvm.r600.read.tidig.x()
; CHECK-DAG: @llvm.r600.read.tidig.z()
; CHECK-DAG: @llvm.r600.read.local.size.y()
; CHECK-NOT: {{alloca|amdgcn}}
define amdgpu_kernel void @evergreen(ptr addrspace(1) %out, i32 %i, i32 %j) #0 "target-cpu"="redwood" {
  %a = alloca [128 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@over_32_kib(
; CHECK: = alloca
define amdgpu_kernel void @over_32_kib(ptr addrspace(1) %out, i32 %i, i32 %j) #0 "target-cpu"="redwood" {
  %a = alloca [129 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@r700(
; CHECK: = alloca
define amdgpu_kernel void @r700(ptr addrspace(1) %out, i32 %i, i32 %j) #0 "target-cpu"="rv770" {
  %a = alloca [100 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define {{.*}}@vector(
; CHECK-NOT: alloca
; CHECK: extractelement <4 x i32>
define amdgpu_kernel void @vector(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [4 x i32], addrspace(5)
  %a.w = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %j, ptr addrspace(5) %a.w
  %a.r = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %a.v = load i32, ptr addrspace(5) %a.r
  store i32 %a.v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="1,1" }

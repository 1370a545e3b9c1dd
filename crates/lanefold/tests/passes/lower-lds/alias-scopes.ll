; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK: store i32 1, {{.*}} !alias.scope ![[A_LIST:[0-9]+]], !noalias ![[ONLY_B:[0-9]+]]
; CHECK: store i32 2, {{.*}} !alias.scope ![[ONLY_B]], !noalias ![[A_LIST]]
; CHECK: store i32 3, ptr addrspace(3) %either, align 4{{$}}
; CHECK-DAG: ![[OLD:[0-9]+]] = !{!"old",
; CHECK-DAG: ![[A:[0-9]+]] = !{!"lds.0",
; CHECK-DAG: ![[A_LIST]] = !{![[OLD]], ![[A]]}
;
; Accesses to merged variables are known to be apart, and keep the scopes that they had.

target triple = "amdgcn-amd-amdhsa"

@a = addrspace(3) global [4 x i32] poison
@b = addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @k(i32 %i, i1 %c) {
  %p = getelementptr i32, ptr addrspace(3) @a, i32 %i
  store i32 1, ptr addrspace(3) %p, !alias.scope !0
  store i32 2, ptr addrspace(3) @b, !noalias !0
  %either = select i1 %c, ptr addrspace(3) @a, ptr addrspace(3) @b
  store i32 3, ptr addrspace(3) %either
  ret void
}

!0 = !{!1}
!1 = !{!"old", !{!"domain"}}

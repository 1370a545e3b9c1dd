; PASS: promote-alloca
; TARGET: gfx90a
;
; A callee has 8 registers for arrays. The array in the loop gets its 6 although another has more
; accesses, that other one is too large for the rest, and a third still fits.

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define {{.*}}@ranks(
; CHECK-NEXT: entry:
; CHECK-NEXT: %often = alloca
; CHECK-NOT: alloca
define void @ranks(ptr addrspace(1) %out, i32 %i, i32 %j) {
entry:
  %often = alloca [6 x i32], addrspace(5)
  %looped = alloca [6 x i32], addrspace(5)
  %small = alloca [8 x i8], addrspace(5)
  %often.w = getelementptr inbounds i32, ptr addrspace(5) %often, i32 %i
  store i32 %j, ptr addrspace(5) %often.w
  %often.r = getelementptr inbounds i32, ptr addrspace(5) %often, i32 %j
  %often.v = load i32, ptr addrspace(5) %often.r
  store i32 %often.v, ptr addrspace(1) %out
  store i32 0, ptr addrspace(5) %often
  store i32 %i, ptr addrspace(5) %small
  br label %loop
loop:
  %looped.w = getelementptr inbounds i32, ptr addrspace(5) %looped, i32 %i
  store i32 %j, ptr addrspace(5) %looped.w
  %looped.r = getelementptr inbounds i32, ptr addrspace(5) %looped, i32 %j
  %looped.v = load i32, ptr addrspace(5) %looped.r
  store i32 %looped.v, ptr addrspace(1) %out
  %again = icmp eq i32 %looped.v, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Lanes leave a loop one by one, and it runs for as long as any is left. The atomic after it has an
; address for each lane, so it becomes a loop over them.
;
; CHECK: plan: Vector({{.*}}) [Serial("an atomic access")]
; CHECK: phi <{{[0-9]+}} x float>
; CHECK: fdiv <{{[0-9]+}} x float>
; CHECK: @llvm.cttz
; CHECK: atomicrmw add

define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i64 @_Z13get_global_idj(i32 0)
  %start = uitofp i64 %id to float
  br label %loop
loop:
  %x = phi float [ %start, %entry ], [ %less, %loop ]
  %steps = phi i32 [ 0, %entry ], [ %more, %loop ]
  %less = fdiv float %x, 1.5
  %more = add i32 %steps, 1
  %again = fcmp ogt float %less, 1.0
  br i1 %again, label %loop, label %done
done:
  %bin = getelementptr i32, ptr addrspace(1) %out, i32 %more
  atomicrmw add ptr addrspace(1) %bin, i32 1 monotonic
  ret void
}

; PASS: lower-blocks
; CHECK-LABEL: define i32 @choose(
; CHECK: switch i32
; CHECK: [[A:%.*]] = invoke i32 @a(
; CHECK: [[B:%.*]] = invoke i32 @b(
; CHECK: %r = phi i32 [ [[A]], %[[ARM_A:.*]] ], [ [[B]], %[[ARM_B:.*]] ]
; CHECK: failed:
; CHECK-NEXT: phi i32
; CHECK-DAG: [ 2, %[[ARM_A]] ]
; CHECK-DAG: [ 2, %[[ARM_B]] ]
; CHECK: nowhere:
; CHECK-NEXT: call void @llvm.trap()
; CHECK-NOT: @spir_
;
; A call that may unwind is dispatched like any other, and code that cannot run needs no origin.

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)
declare i32 @a(ptr)
declare i32 @b(ptr)
declare i32 @personality(...)

define i32 @choose(i1 %c, ptr %context) personality ptr @personality {
entry:
  %bound = invoke ptr @spir_block_bind(ptr @a, i32 4, i32 4, ptr %context)
      to label %next unwind label %failed
next:
  %block = select i1 %c, ptr %bound, ptr @b
  %f = call ptr @spir_get_block_invoke(ptr %block)
  %f.context = call ptr @spir_get_block_context(ptr %block)
  %r = invoke i32 %f(ptr %f.context) to label %done unwind label %failed
done:
  %result = phi i32 [ %r, %next ]
  ret i32 %result
failed:
  %stage = phi i32 [ 1, %entry ], [ 2, %next ]
  %thrown = landingpad { ptr, i32 } cleanup
  ret i32 %stage
nowhere:
  %self = select i1 %c, ptr %self, ptr poison
  %g = call ptr @spir_get_block_invoke(ptr %self)
  call i32 %g(ptr null)
  br label %nowhere
}

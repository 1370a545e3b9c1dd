; PASS: lower-blocks
; RETURNS: 21
; CHECK-NOT: {{@make|@identity|call .*(lifetime|stackrestore)|tail call|call i32 %}}
;
; The context of a returned block outlives the function that made it: no lifetime marker or stack
; restore ends it, and no tail call denies it. A block may also come out of another block.

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)

define internal i32 @add(ptr %context, i32 %x) {
  %c = load i32, ptr %context
  %r = add i32 %x, %c
  ret i32 %r
}

define internal ptr @make(i32 %n) noinline {
  %context = alloca i32
  call void @llvm.lifetime.start.p0(ptr %context)
  store i32 %n, ptr %context
  %block = call ptr @spir_block_bind(ptr @add, i32 4, i32 4, ptr %context)
  call void @llvm.lifetime.end.p0(ptr %context)
  ret ptr %block
}

define internal ptr @make_late(ptr %unused, i32 %n) {
  br label %later
later:
  %context = alloca i32
  store i32 %n, ptr %context
  %block = call ptr @spir_block_bind(ptr @add, i32 4, i32 4, ptr %context)
  ret ptr %block
}

define internal ptr @identity(ptr %p) {
  ret ptr %p
}

define i32 @main() {
  %made = call ptr @make(i32 1)
  %same = call ptr @identity(ptr %made)
  %factory = call ptr @spir_get_block_invoke(ptr @make_late)
  %late = call ptr %factory(ptr null, i32 20)
  %f = call ptr @spir_get_block_invoke(ptr %same)
  %f.context = call ptr @spir_get_block_context(ptr %same)
  %x = tail call i32 %f(ptr %f.context, i32 0)
  %g = call ptr @spir_get_block_invoke(ptr %late)
  %g.context = call ptr @spir_get_block_context(ptr %late)
  %y = tail call i32 %g(ptr %g.context, i32 %x)
  ret i32 %y
}

; PASS: lower-blocks
; RETURNS: 30
; CHECK-LABEL: define i32 @main(
; CHECK-NEXT: %a = call fastcc noundef i32 @ten(ptr null) #[[COLD:[0-9]+]]
; CHECK-NEXT: %b = call fastcc i32 @ten(ptr null)
; CHECK-NEXT: %c = call fastcc i32 @ten(ptr null)
; CHECK-NOT: @spir_
; CHECK: attributes #[[COLD]] = { cold }
;
; A bare function, and one read from a constant, have a null context. Casts are seen through, and
; a call keeps its attributes and convention.

@global_block = internal constant ptr @ten
@table = internal constant [2 x ptr] [ptr null, ptr @ten]

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)

define internal fastcc i32 @ten(ptr %context) {
  %is_null = icmp eq ptr %context, null
  %r = select i1 %is_null, i32 10, i32 0
  ret i32 %r
}

define i32 @main() {
  %f = call ptr @spir_get_block_invoke(ptr @ten)
  %f.context = call ptr @spir_get_block_context(ptr @ten)
  %a = call fastcc noundef i32 %f(ptr %f.context) cold
  %loaded = load ptr, ptr @global_block
  %far = addrspacecast ptr %loaded to ptr addrspace(4)
  %near = addrspacecast ptr addrspace(4) %far to ptr
  %g = call ptr @spir_get_block_invoke(ptr %near)
  %g.context = call ptr @spir_get_block_context(ptr %near)
  %b = call fastcc i32 %g(ptr %g.context)
  %entry = load ptr, ptr getelementptr (ptr, ptr @table, i64 1)
  %h = call ptr @spir_get_block_invoke(ptr %entry)
  %c = call fastcc i32 %h(ptr null)
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}

; PASS: lower-blocks
; RETURNS: 47
; CHECK-NOT: {{@(twice|either|repeat)\(|call i32 %|@spir_}}
; CHECK: define i32 @main(
; CHECK-NOT: {{@(twice|either|repeat)\(|call i32 %|@spir_}}
;
; Functions that take blocks are copied for each shape: with two blocks, a null one that is tested,
; a choice of blocks, a size known only at run time, and recursion.

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)

define internal i32 @add(ptr %context, i32 %x) {
  %c = load i32, ptr %context
  %r = add i32 %x, %c
  ret i32 %r
}

define internal i32 @double(ptr %context, i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define internal i32 @either(ptr readnone %block, i32 %x) {
  %is_null = icmp eq ptr %block, null
  br i1 %is_null, label %skip, label %call
call:
  %f = call ptr @spir_get_block_invoke(ptr %block)
  %context = call ptr @spir_get_block_context(ptr %block)
  %r = call i32 %f(ptr %context, i32 %x)
  ret i32 %r
skip:
  ret i32 %x
}

define internal i32 @twice(ptr %first, ptr %second, i32 %x) {
  %y = call i32 @either(ptr %first, i32 %x)
  %z = call i32 @either(ptr %second, i32 %y)
  ret i32 %z
}

define internal i32 @repeat(ptr %block, ptr %next, i32 %x, i32 %n) {
  %is_done = icmp eq i32 %n, 0
  br i1 %is_done, label %done, label %again
again:
  %y = call i32 @either(ptr %block, i32 %x)
  %m = sub i32 %n, 1
  %r = call i32 @repeat(ptr %next, ptr %block, i32 %y, i32 %m)
  ret i32 %r
done:
  ret i32 %x
}

define i32 @main(i32 %argc) {
  %three = alloca i32
  store i32 3, ptr %three
  %adds = call ptr @spir_block_bind(ptr @add, i32 4, i32 4, ptr %three)
  %sized = call ptr @spir_block_bind(ptr @add, i32 %argc, i32 4, ptr %three)
  %is_alone = icmp eq i32 %argc, 1
  %chosen = select i1 %is_alone, ptr %adds, ptr null
  %not_chosen = select i1 %is_alone, ptr null, ptr %adds
  %eight = call i32 @twice(ptr %adds, ptr @double, i32 1)
  %eleven = call i32 @twice(ptr %not_chosen, ptr %chosen, i32 %eight)
  %r = call i32 @repeat(ptr @double, ptr %sized, i32 %eleven, i32 2)
  %s = call i32 @either(ptr @double, i32 %eleven)
  %sum = add i32 %r, %s
  ret i32 %sum
}
